"""Gives a lane its own copy of each installed file that also has a name elsewhere."""

import os
import shutil
import stat
from pathlib import Path

from planrun.repo import untracked
from planrun.repo.git import Git

_searched: set[Path] = set()


def replace_once(lane: Git) -> None:
    """Once in this process, for a lane that an earlier release may have set up."""
    if lane.folder not in _searched:
        replace_with_copies(lane)


def replace_with_copies(lane: Git) -> None:
    """An edit through a hard link would change the cache, and all that was installed from it."""
    for folder in untracked.survey(lane).folders_of("packages"):
        _replace_in(lane.folder / folder)
    _searched.add(lane.folder)


def _replace_in(packages: Path) -> None:
    spare = packages / ".planrun-copy"
    for folder, _, names in os.walk(packages):
        for path in (f"{folder}/{name}" for name in names):
            status = os.lstat(path)
            if status.st_nlink > 1 and stat.S_ISREG(status.st_mode):
                spare.unlink(missing_ok=True)
                shutil.copy2(path, spare)
                os.replace(spare, path)
