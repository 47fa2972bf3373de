"""git-crypt keeps its keys in one git folder, and looks for them only in the one that is in use."""

import os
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


def link_keys(source: Path, git_dir: Path) -> None:
    """One link for each, so that the user's `git-crypt lock` leaves no key behind.

    Through a link to their folder, a `git-crypt lock` in a lane would delete the user's keys.
    """
    for key in (source / _KEYS).glob("*"):
        (git_dir / _KEYS).mkdir(parents=True, exist_ok=True)
        (git_dir / _KEYS / key.name).unlink(missing_ok=True)
        (git_dir / _KEYS / key.name).symlink_to(key)
