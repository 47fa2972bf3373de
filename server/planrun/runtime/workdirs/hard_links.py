"""Gives a lane its own copy of each installed file that also has a name elsewhere."""

import os
import shutil
import stat
from pathlib import Path

from planrun.repo.untracked import Untracked


def replace_with_copies(lane: Path, found: Untracked) -> None:
    """An edit through a hard link would change the cache, and all that was installed from it."""
    for folder in found.folders_of("packages"):
        _replace_in(lane / folder)


def _replace_in(packages: Path) -> None:
    spare = packages / ".planrun-copy"
    for folder, _, names in os.walk(packages):
        for path in (f"{folder}/{name}" for name in names):
            status = os.lstat(path)
            if status.st_nlink > 1 and stat.S_ISREG(status.st_mode):
                spare.unlink(missing_ok=True)
                shutil.copy2(path, spare)
                os.replace(spare, path)
