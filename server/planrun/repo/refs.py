"""Moves refs."""

from planrun.repo.git import Git, GitError
from planrun.repo.history import resolve

_UPDATE = ("update-ref", "-m", "planrun", "--no-deref")


def keep(git: Git, ref: str, target: str) -> str:
    """Points `ref` at `target`, so that git never collects it. Gives `ref`."""
    git(*_UPDATE, ref, target)
    return ref


def swap_branch(git: Git, branch: str, new: str, old: str | None) -> bool:
    """Moves `branch` to `new` only if it stands at `old`. Says whether it is at `new` now."""
    ref = f"refs/heads/{branch}"
    try:
        git(*_UPDATE, ref, new, old or "")
    except GitError:
        tip = resolve(git, ref)
        if tip == old:
            raise
        return tip == new
    return True
