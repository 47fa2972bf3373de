"""The sandbox as Landlock rules, which need no program and no namespace.

A rule can only allow, for a folder and all beneath it. So nothing inside a writable folder is
read-only, and reading stays open but for a screened folder, around which all else is allowed.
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
        read = kernel.READ_FILE if policy.screens else 0
        guarded = [path for path, access in policy.rules.items() if access == "read"]
        writable = [
            path
            for path, access in policy.rules.items()
            if access == "write"
            or (access == "temporary" and not any(each.is_relative_to(path) for each in guarded))
        ]
        devices = (path for name in _DEVICES for path in Path("/dev").glob(name))
        allowed = [(str(path), write | read) for path in (*writable, *devices, "/dev/shm")]
        # A nested user namespace is set up by writing to `/proc/self`.
        allowed.append(("/proc", write & ~kernel.CHANGE_FOLDER))
        allowed += [(str(path), connect) for path in _open_to_sockets(policy)] if connect else []
        allowed += [(str(path), read) for path in _open_to_reading(policy)] if read else []
        confinement = policy.confinement(self.name)
        return confinement._replace(
            rules={**confinement.rules, **dict.fromkeys(map(str, writable), "write")},
            landlock=(write | connect | read, scopes, allowed),
            screened=[str(screen.folder) for screen in policy.screens],
        )


def _open_to_sockets(policy: Policy) -> Iterator[Path]:
    """Everywhere but the hidden and temporary folders, less what is granted or named in those."""
    rules = policy.rules.items()
    closed = {p for p, access in rules if access in ("hidden", "temporary") and os.path.exists(p)}
    above = {folder for path in closed for folder in path.parents}
    for start in {Path("/"), *policy.named, *policy.rules}:
        if start == Path("/") or closed.intersection(start.parents):
            yield from _without(start, closed, above)


def _open_to_reading(policy: Policy) -> set[Path]:
    closed = {screen.folder for screen in policy.screens}
    above = {folder for path in closed for folder in path.parents}
    # A folder further up may be one that cannot be listed, as `/home` often is.
    starts = {Path("/"), *(path for path in policy.rules if closed.isdisjoint(path.parents))}
    starts.update(path for screen in policy.screens for path in screen.spared)
    # A rule for a link would open what it leads to.
    starts = {path for path in starts if not os.path.islink(path)}
    return {each for path in starts for each in _without(path, closed, above, with_files=True)}


def _without(
    place: Path, closed: Collection[Path], above: Collection[Path], *, with_files: bool = False
) -> Iterator[Path]:
    if place in closed:
        return
    if place not in above:
        yield place
        return
    with suppress(OSError), os.scandir(place) as entries:
        for entry in entries:
            if not entry.is_symlink() and (with_files or not entry.is_file()):
                yield from _without(Path(entry.path), closed, above, with_files=with_files)
