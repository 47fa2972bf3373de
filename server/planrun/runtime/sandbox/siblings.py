"""Links the folders beside the user's checkout in beside a lane, so that `../library` works.

Only a sandbox makes that safe: without one, an agent could change them through the links.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

from planrun.workers.sandbox.machine import SYSTEM_TEMP

_BESIDE = ".beside-the-checkout"
"""A link to the checkout's parent. Ours lead through it, which tells them from those of a setup."""
_MAKES = re.compile(
    r"""(?m)\b(?:ln|clone|mkdir|cp)\b[^\n;&|]*?\s["']?\.\./([^\s/"';&|]+)/?["']?\s*(?=$|[;&|])"""
)


def link(lane: Path, checkout: Path | None, setup: str = "") -> None:
    """Brings the links up to date. Call it with no `checkout` before each unconfined command.

    A name is left free if the command `setup` is to make something there.
    """
    folder, through = lane.parent, lane.parent / _BESIDE
    names = _siblings(checkout) - set(_MAKES.findall(setup)) if checkout else set()
    for name in set(_ours(folder)) - names:
        (folder / name).unlink()
    through.unlink(missing_ok=True)
    if checkout and names:
        through.symlink_to(checkout.parent)
    for name in names.difference(os.listdir(folder)):
        (folder / name).symlink_to(f"{_BESIDE}/{name}")


def linked(lane: Path) -> list[str]:
    """Where the links beside a lane lead, those of a setup too."""
    beside = os.path.realpath(lane.parent / _BESIDE)
    targets = (os.readlink(path) for path in lane.parent.iterdir() if path.is_symlink())
    return [target.replace(_BESIDE, beside, 1) for target in targets]


def _ours(folder: Path) -> list[str]:
    links = (path for path in folder.iterdir() if path.is_symlink())
    return [path.name for path in links if path.readlink().parts[:1] == (_BESIDE,)]


def _siblings(checkout: Path) -> set[str]:
    """Not what tools look for in the folders above a project, since no commit holds that."""
    is_temp = any(checkout.parent == Path(folder).resolve() for folder in SYSTEM_TEMP)
    with suppress(OSError):
        return {
            path.name
            for path in checkout.parent.iterdir()
            if not path.name.startswith(".") and path.name not in (checkout.name, "node_modules")
            if os.path.exists(path / ".git") or (not is_temp and os.path.isdir(path))
        }
    return set()
