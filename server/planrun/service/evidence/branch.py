"""A branch as it stands, asked about many commits at the cost of a few calls of git."""

import re
from functools import cached_property, lru_cache
from pathlib import Path

from planrun.repo import history
from planrun.repo.checkout import Checkout
from planrun.repo.git import Git
from planrun.repo.trailers import reverted_by
from planrun.service.file_stamps import stamp_of

_REVERTS = "This reverts commit "
_REF_TABLES = "reftable/tables.list"


class Branch:
    def __init__(self, root: Path, tip: str, oldest: str | None) -> None:
        self.git, self.tip = Git(root), tip
        before = oldest and history.resolve(self.git, f"{oldest}^")
        self.span = f"{before}..{tip}" if before else tip
        """Leaves out what came before `oldest`, which in a large repository is nearly all."""
        self._reverts: dict[str, str | None] = {}

    def holds(self, commit: str) -> bool:
        if self.span != self.tip and commit in self._commits:
            return True
        return history.is_ancestor(self.git, commit, self.tip)

    def revert_of(self, commit: str) -> str | None:
        if commit in self._named_by_reverts and commit not in self._reverts:
            self._reverts[commit] = reverted_by(self.git, self.tip, commit)
        return self._reverts.get(commit)

    @cached_property
    def _commits(self) -> frozenset[str]:
        return frozenset(self.git("rev-list", self.span, "--").split())

    @cached_property
    def _named_by_reverts(self) -> frozenset[str]:
        options = ("--fixed-strings", f"--grep={_REVERTS}", "--format=%B", "--encoding=UTF-8")
        messages = self.git("rev-list", *options, self.span, "--")
        return frozenset(re.findall(rf"{_REVERTS}([0-9a-f]+)", messages))


def branch_named(checkout: Checkout, name: str | None, oldest: str | None = None) -> Branch | None:
    """HEAD stands in for one that is gone. Git is asked again only once the branch has moved."""
    tip = _tip(checkout.root, name, stamp_of_tip(checkout, name))
    return _branch(checkout.root, tip, oldest) if tip else None


def stamp_of_tip(checkout: Checkout, name: str | None) -> tuple[object, ...]:
    """Changes when the branch or HEAD moves, however the refs are stored. It starts no git."""
    if tables := stamp_of(checkout.git_dir / _REF_TABLES):
        return tables, stamp_of(checkout.own_git_dir / _REF_TABLES)
    loose = (f"refs/heads/{each}" for each in (name, checkout.branch()) if each)
    shared = (checkout.git_dir / file for file in (*loose, "packed-refs"))
    return tuple(map(stamp_of, (*shared, checkout.own_git_dir / "HEAD")))


@lru_cache(maxsize=32)
def _tip(root: Path, name: str | None, _stamp: object) -> str | None:
    git = Git(root)
    return (name and history.resolve(git, f"refs/heads/{name}")) or history.resolve(git, "HEAD")


@lru_cache(maxsize=32)
def _branch(root: Path, tip: str, oldest: str | None) -> Branch:
    return Branch(root, tip, oldest)
