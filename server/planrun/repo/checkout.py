"""The user's checkout: where it is, and whether a run can start from it."""

import os
from functools import partial
from pathlib import Path
from typing import NamedTuple

from planrun.errors import PlanrunError
from planrun.repo.git import Git, GitError, supported_version
from planrun.repo.history import resolve

STANDS_FOR = "planrun-worktree"
"""A file in a lane's private git folder that names its real one, so that planrun works there."""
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
    """The checkout that holds `start`. It runs no git, which is unsafe in an untrusted folder."""
    for folder in (start, *start.parents):
        own = folder / ".git"
        if os.path.isfile(own):
            own = (folder / _first_line(own).removeprefix("gitdir:").strip()).resolve()
        if os.path.isfile(own / STANDS_FOR):
            own = Path(_first_line(own / STANDS_FOR))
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


class CheckoutNotReady(PlanrunError):
    """The user must do something with git in `root` before a run can start there."""

    def __init__(self, root: Path, message: str) -> None:
        super().__init__(message)
        self.root = root


def require_ready(checkout: Checkout) -> str:
    """Raises unless a run can start here. Gives the branch that it would land on."""
    git, root = Git(checkout.root), checkout.root
    not_ready = partial(CheckoutNotReady, root)
    try:
        supported_version(git)
        git("rev-parse", "--git-dir")
    except GitError as error:
        raise not_ready(f"Git cannot use the repository at {root}: {error.said}") from None
    if resolve(git, "HEAD") is None:
        raise not_ready(
            f"The repository at {root} has no commit yet, and a run branches from one. "
            'Make one, for example with `git commit --allow-empty -m "Start"`.'
        )
    if operation := checkout.operation_under_way():
        raise not_ready(f"A {operation} is under way in {root}. Finish or abort it first.")
    if (branch := checkout.branch()) is None:
        raise not_ready(
            f"HEAD is detached in {root}, so there is no branch for the work to land on. "
            "Switch to one, or make one with `git switch -c NAME`."
        )
    # Without this, git makes an identity up from the host's name.
    strict = Git(root, config=("user.useConfigOnly=true",))
    if not all(strict.maybe("var", role) for role in ("GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT")):
        raise not_ready(
            "Git has no identity to commit with. Set one: `git config --global user.name "
            '"Your Name"` and `git config --global user.email you@example.com`.'
        )
    if resolve(git, "refs/heads/planrun"):
        raise not_ready(
            "A branch named `planrun` is in the way of run branches, which are `planrun/...`. "
            "Rename it with `git branch -m planrun NEW_NAME`."
        )
    return branch


def user_name(checkout: Checkout) -> str:
    ident = Git(checkout.root).maybe("var", "GIT_AUTHOR_IDENT") or ""
    return ident.partition(" <")[0] or "the user"


def is_ignored(checkout: Checkout, path: str) -> bool:
    return Git(checkout.root).maybe("check-ignore", "--quiet", "--", path) is not None
