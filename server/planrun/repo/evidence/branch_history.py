"""Reads a branch's history: the commits that changed a file, and the commits that were reverted."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from planrun.repo import history, trees
from planrun.repo.evidence.squash_message import Squashed, squashed_in
from planrun.repo.evidence.trailers import Trailers
from planrun.repo.git import Git, GitError

_REVERTS = "This reverts commit "
_FIELDS = ("%H", "%ct", "%b", "%(trailers:only,unfold)", "%s")
# The user's own `log.*` settings must not change what is printed.
_LOG = ("log", "--no-show-signature", "--no-color", "--no-notes", "--encoding=UTF-8")


class Revision(NamedTuple):
    """A commit that changed a file, with the file's blob before and after."""

    commit: str
    at: float
    body: str
    trailers: Trailers
    blob_before: str | None
    blob: str | None
    path: str
    squashed: list[Squashed]
    """The messages that a squash commit holds, newest first. Its own trailers are then empty."""


class Message(NamedTuple):
    """A commit's message, whatever it changed, or one of those that a squash commit holds."""

    commit: str
    at: float
    body: str
    trailers: Trailers
    subject: str
    commit_subject: str
    """The one that a revert quotes, which is not `subject` if that was squashed."""


@lru_cache(maxsize=1024)
def _changes(root: Path, commit: str) -> list[trees.FileChange]:
    try:
        return trees.changes(Git(root), f"{commit}^", commit)
    except GitError:
        # The oldest commit of a shallow clone has no parent.
        return []


class BranchHistory:
    """The history up to `tip`. It answers for many commits at the cost of a few calls of git."""

    def __init__(self, root: Path, tip: str, oldest: str | None) -> None:
        """Leaves out what came before `oldest`, which in a large repository is nearly all."""
        self.root, self._git, self._tip = root, Git(root), tip
        before = oldest and history.resolve(self._git, f"{oldest}^")
        self._span = f"{before}..{tip}" if before else tip
        self._reverts: dict[str, str | None] = {}

    def holds(self, commit: str) -> bool:
        if self._span != self._tip and commit in self._commits:
            return True
        return history.is_ancestor(self._git, commit, self._tip)

    def revert_of(self, commit: str) -> str | None:
        """The commit that says it reverts this one, unless that was reverted in its turn."""
        if commit in self._named_by_reverts and commit not in self._reverts:
            says_so = ("--fixed-strings", f"--grep={_REVERTS}{commit}", f"{commit}..{self._tip}")
            reverts = self._git(*_LOG, "--format=%H", *says_so, "--").split()
            self._reverts[commit] = next((one for one in reverts if not self.revert_of(one)), None)
        return self._reverts.get(commit)

    def undoes(self, later: str, commit: str, besides: str) -> bool:
        """Whether `later` puts back all that `commit` changed, which is more than `besides`."""
        was = {(c.path, c.before) for c in _changes(self.root, commit) if c.path != besides}
        return bool(was) and was <= {(c.path, c.after) for c in _changes(self.root, later)}

    def revisions_of(self, path: str) -> Iterator[Revision]:
        """Newest first, through renames, and back to where the file was made."""
        walk = ("--follow", "--topo-order", "--no-merges", "--root")
        output = ("--raw", "--no-abbrev", "-z", f"--format={'%x00'.join(_FIELDS)}")
        log = self._git.raw(*_LOG, *walk, *output, self._span, "--", history.literal(path))
        fields = iter(log.decode(errors="replace").split("\0"))
        for commit, at, body, unfolded, subject, change in zip(*[fields] * 6, strict=False):
            _, _, before, after, status = change.split()
            names = [next(fields) for _ in range(2 if status[0] in "RC" else 1)]
            # A copy's past belongs to the file that it was copied from.
            is_new = status[0] in "AC"
            blobs = (None if is_new else before, None if status == "D" else after)
            squashed = squashed_in(subject, body, Trailers(unfolded))
            trailers = Trailers("" if squashed else unfolded)
            yield Revision(commit, float(at), body, trailers, *blobs, names[-1], squashed)
            if is_new:
                return

    @cached_property
    def messages(self) -> list[Message]:
        """Of the commits that runs made, and of all reverts. Newest first."""
        wanted = ("--topo-order", "--fixed-strings", "--grep=Planrun-Run: ", f"--grep={_REVERTS}")
        output = ("-z", f"--format={'%x00'.join((*_FIELDS, '%P'))}")
        log = self._git.raw(*_LOG, *wanted, *output, self._span, "--")
        fields = iter(log.decode(errors="replace").split("\0"))
        messages = []
        for commit, at, body, unfolded, subject, parents in zip(*[fields] * 6, strict=False):
            whole = Message(commit, float(at), body, Trailers(unfolded), subject, subject)
            # A merge may list its commits too, but they are in the history themselves.
            squashed = [] if " " in parents else squashed_in(subject, body, whole.trailers)
            messages += [
                whole._replace(subject=each.subject, body=each.body, trailers=each.trailers)
                for each in squashed
            ] or [whole]
        return messages

    def reverts_a_lost_commit(self, message: Message) -> bool:
        """A rebase leaves a revert naming its commit by the id that it had before."""
        named = re.search(rf"{_REVERTS}([0-9a-f]+)", message.body)
        return named is not None and named[1] not in self._commits

    @cached_property
    def _commits(self) -> frozenset[str]:
        return frozenset(self._git("rev-list", self._span, "--").split())

    @cached_property
    def _named_by_reverts(self) -> frozenset[str]:
        options = ("--fixed-strings", f"--grep={_REVERTS}", "--format=%B", "--encoding=UTF-8")
        messages = self._git("rev-list", *options, self._span, "--")
        return frozenset(re.findall(rf"{_REVERTS}([0-9a-f]+)", messages))
