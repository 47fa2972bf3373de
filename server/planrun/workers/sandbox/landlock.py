"""The sandbox as Landlock rules, which need no program and no namespace.

A rule can only allow, for a folder and all beneath it. So reading stays open, and nothing inside a
writable folder is read-only.
"""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Final

from planrun.workers.process import landlock as kernel
from planrun.workers.process.confinement import Confinement
from planrun.workers.sandbox.bubblewrap import ACCELERATORS
from planrun.workers.sandbox.policy import Policy

_OLDEST = 2
"""The first forbids every move between folders, without which no installer works."""
_DEVICES = ("null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", *ACCELERATORS)


class Landlock:
    name: Final = "landlock"
    mounts = guards_inside = nests = False

    def __init__(self) -> None:
        self.version = kernel.version()

    def problem(self) -> str | None:
        if self.version >= _OLDEST:
            return None
        return "Landlock needs Linux 5.19 or later, with `landlock` among its security modules."

    def confine(self, policy: Policy) -> Confinement:
        write = kernel.WRITE_FILE | kernel.CHANGE_FOLDER
        write |= kernel.TRUNCATE if self.version >= kernel.TRUNCATE_SINCE else 0
        connect = kernel.CONNECT if self.version >= kernel.CONNECT_SINCE else 0
        scopes = kernel.SCOPES if self.version >= kernel.SCOPES_SINCE else 0
        guarded = [path for path, access in policy.rules.items() if access == "read"]
        writable = [
            path
            for path, access in policy.rules.items()
            if access == "write"
            or (access == "temporary" and not any(each.is_relative_to(path) for each in guarded))
        ]
        devices = (path for name in _DEVICES for path in Path("/dev").glob(name))
        allowed = [(str(path), write) for path in (*writable, *devices, "/dev/shm")]
        # A nested user namespace is set up by writing to `/proc/self`.
        allowed.append(("/proc", write & ~kernel.CHANGE_FOLDER))
        allowed += [(str(path), connect) for path in _open_to_sockets(policy)] if connect else []
        confinement = policy.confinement(self.name)
        return confinement._replace(
            rules={**confinement.rules, **dict.fromkeys(map(str, writable), "write")},
            landlock=(write | connect, scopes, allowed),
        )


def _open_to_sockets(policy: Policy) -> Iterator[Path]:
    """Everywhere but the hidden and temporary folders, less what is granted or named in those."""
    rules = policy.rules.items()
    closed = {p for p, access in rules if access in ("hidden", "temporary") and os.path.exists(p)}
    above = {folder for path in closed for folder in path.parents}
    for start in {Path("/"), *policy.named, *policy.rules}:
        if start == Path("/") or closed.intersection(start.parents):
            yield from _without(start, closed, above)


def _without(place: Path, closed: Collection[Path], above: Collection[Path]) -> Iterator[Path]:
    if place in closed:
        return
    if place not in above:
        yield place
        return
    with suppress(OSError), os.scandir(place) as entries:
        for entry in entries:
            if not (entry.is_symlink() or entry.is_file()):
                yield from _without(Path(entry.path), closed, above)
