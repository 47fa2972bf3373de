"""git-crypt keeps its keys in one git folder, and looks for them only in the one that is in use."""

import os
import shutil
from pathlib import Path

from planrun.repo.checkout import Checkout

_KEYS = "git-crypt/keys"


def has_keys(git_dir: Path) -> bool:
    try:
        return bool(os.listdir(os.path.join(git_dir, _KEYS)))
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return False


def keys_of(checkout: Checkout) -> Path:
    """The git folder that has them, if the checkout is unlocked."""
    return checkout.own_git_dir if has_keys(checkout.own_git_dir) else checkout.git_dir


def copy_keys(source: Path, git_dir: Path) -> None:
    """Not a link, through which a `git-crypt lock` in a lane would delete the user's key."""
    if has_keys(source):
        shutil.copytree(source / _KEYS, git_dir / _KEYS, dirs_exist_ok=True)
