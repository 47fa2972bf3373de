"""Symbolic links that lead a check to the user's checkout, such as those of `npm link`."""

import os
import shlex
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from planrun.advice import Advice
from planrun.engine.messages.values import Origin
from planrun.runtime.checkout_paths import checkouts, mentions

# They hold hundreds of links, and only the system's package manager writes there.
_SYSTEM_FOLDERS = ("/bin", "/sbin", "/usr/bin", "/usr/sbin")


def shadow_links(
    folder: Path, origin: Origin, lane: Path, env: Mapping[str, str]
) -> dict[str, str]:
    """Puts the lane's own programs and Node packages before the linked ones. Gives what to set."""
    programs, packages = folder / "linked-programs", folder / "linked-packages"
    for entry in set(env["PATH"].split(os.pathsep)).difference(_SYSTEM_FOLDERS):
        for name, target in _links(entry, origin, lane):
            if shutil.which(name, path=env["PATH"]) == os.path.join(entry, name):
                programs.mkdir(exist_ok=True)
                # Not a link, which the shell would pass over if the lane lacks its target.
                (programs / name).write_text(f'#!/bin/sh\nexec {shlex.quote(target)} "$@"\n')
                (programs / name).chmod(0o700)
    for entry in env.get("NODE_PATH", "").split(os.pathsep):
        for name, target in _links(entry, origin, lane):
            (packages / name).parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError):
                (packages / name).symlink_to(target)
    made = {"PATH": programs, "NODE_PATH": packages}
    return {name: f"{ours}{os.pathsep}{env[name]}" for name, ours in made.items() if ours.exists()}


def package_linked_to_checkout(origin: Origin, lane: Path) -> str | None:
    """Says which of the lane's own Node packages it is, and what to do."""
    for name, _ in _links(str(lane / "node_modules"), origin, lane):
        return (
            f"node_modules/{name} is a link to your checkout, so this check would test the files "
            "there and not the commit. Have `setup` install it by a relative path, as a workspace "
            f"or a `file:` dependency, or {Advice.RUN_IN_PLACE}"
        )
    return None


def _links(folder: str, origin: Origin, lane: Path) -> Iterator[tuple[str, str]]:
    """Each link in `folder` to the checkout's code: its name, and that code's path in the lane."""
    with suppress(OSError), os.scandir(folder if os.path.isabs(folder) else "") as entries:
        roots = tuple(f"{root}/" for root in checkouts(origin))
        for entry in entries:
            if entry.name.startswith("@") and entry.is_dir(follow_symlinks=False):
                scoped = _links(entry.path, origin, lane)
                yield from ((f"{entry.name}/{name}", target) for name, target in scoped)
            elif entry.is_symlink():
                real = os.path.realpath(entry)
                if f"{real}/".startswith(roots) and "/node_modules/" not in real:
                    for found in mentions(real, origin, lane, {}):
                        if not found.is_users_own:
                            yield entry.name, found.in_lane + real[found.end :]
