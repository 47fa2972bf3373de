"""What a checkout must have before a run can start from it."""

from functools import partial
from pathlib import Path

from planrun.errors import PlanrunError
from planrun.repo.checkout import Checkout
from planrun.repo.git import Git, GitError
from planrun.repo.history import resolve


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
