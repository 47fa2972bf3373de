"""A branch's history, which is read again only after the branch has moved."""

from functools import lru_cache
from pathlib import Path

from planrun.repo.branch_history import BranchHistory
from planrun.repo.checkout import Checkout
from planrun.repo.queries import commit_named
from planrun.service.file_stamps import stamp_of

_REF_TABLES = "reftable/tables.list"
_history = lru_cache(maxsize=32)(BranchHistory)


def branch_named(
    checkout: Checkout, name: str | None, oldest: str | None = None
) -> BranchHistory | None:
    """HEAD stands in for a branch that is gone. None if there is no commit at all."""
    tip = _tip(checkout.root, name, stamp_of_tip(checkout, name))
    return _history(checkout.root, tip, oldest) if tip else None


def stamp_of_tip(checkout: Checkout, name: str | None) -> tuple[object, ...]:
    """Changes when the branch or HEAD moves, however the refs are stored. It starts no git."""
    if tables := stamp_of(checkout.git_dir / _REF_TABLES):
        return tables, stamp_of(checkout.own_git_dir / _REF_TABLES)
    loose = (f"refs/heads/{each}" for each in (name, checkout.branch()) if each)
    shared = (checkout.git_dir / file for file in (*loose, "packed-refs"))
    return tuple(map(stamp_of, (*shared, checkout.own_git_dir / "HEAD")))


@lru_cache(maxsize=32)
def _tip(root: Path, name: str | None, _stamp: object) -> str | None:
    return (name and commit_named(root, f"refs/heads/{name}")) or commit_named(root, "HEAD")
