"""Finds a checkout by reading files alone, since running git is unsafe in an untrusted folder."""

import os
from pathlib import Path
from typing import NamedTuple

from planrun.repo.git import Git

_SIGNS = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


class Checkout(NamedTuple):
    root: Path
    own_git_dir: Path
    """Holds this worktree's HEAD and index."""
    git_dir: Path
    """The git folder that all the repository's worktrees share."""

    def branch(self) -> str | None:
        return _branch_in(self.own_git_dir)

    def operation_under_way(self) -> str | None:
        under_way = (name for sign, name in _SIGNS.items() if (self.own_git_dir / sign).exists())
        return next(under_way, None)

    def has_checked_out(self, branch: str) -> bool:
        """Whether any worktree of the repository is on `branch`."""
        folders = [self.git_dir, *(self.git_dir / "worktrees").glob("*")]
        return any(_branch_in(folder) == branch for folder in folders)


def find_checkout(start: Path) -> Checkout | None:
    """The checkout that holds `start`."""
    for folder in (start, *start.parents):
        own = folder / ".git"
        if os.path.isfile(own):
            own = (folder / _first_line(own).removeprefix("gitdir:").strip()).resolve()
        if os.path.isfile(own / "HEAD"):
            return Checkout(folder, own, (own / _first_line(own / "commondir")).resolve())
    return None


def _branch_in(git_dir: Path) -> str | None:
    head = _first_line(git_dir / "HEAD")
    if head == "ref: refs/heads/.invalid":
        # The reftable format keeps HEAD where only git can read it.
        head = f"ref: {Git(git_dir).maybe('symbolic-ref', '-q', 'HEAD')}"
    prefix = "ref: refs/heads/"
    return head.removeprefix(prefix) if head.startswith(prefix) else None


def _first_line(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes()).partition("\n")[0].strip()
    except OSError:
        return ""
