"""What a run needs before it may work directly in a checkout."""

from pathlib import Path

from planrun.errors import PlanrunError
from planrun.repo.checkout import Checkout, find_checkout
from planrun.repo.git import Git
from planrun.repo.snapshot import dirty_paths
from planrun.runtime.runs.repository import Repository


def worktree_at(repository: Repository, folder: Path) -> Checkout:
    found = find_checkout(folder.resolve())
    if not found or found.root != folder.resolve() or found.git_dir != repository.checkout.git_dir:
        raise PlanrunError(
            f"{folder} is not a worktree of this repository. "
            f"Make it one with `git worktree add -b BRANCH {folder}`."
        )
    return found


def require_sole_writer(repository: Repository, checkout: Checkout, plan: str) -> None:
    for other in repository.all_unfinished():
        origin = other.state.origin
        if origin.in_place and origin.checkout == str(checkout.root):
            raise PlanrunError(
                f"Run {origin.id} of {origin.plan} is at work in {checkout.root}, which has room "
                "for one writer. Finish or cancel that run first."
            )
    # The plan is set aside only where it is the user's own file, which landing never writes.
    aside = plan if checkout.root == repository.checkout.root else None
    if dirty := [path for path in dirty_paths(Git(checkout.root)) if path != aside]:
        raise PlanrunError(
            f"An in-place run needs a clean tree, and {checkout.root} has changes to "
            f"{', '.join(dirty[:8])}. Commit them, or run without that flag."
        )
