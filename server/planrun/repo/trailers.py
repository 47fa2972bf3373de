"""The commits that changed one file, with their trailers, and whether any was taken back."""

from collections.abc import Iterator
from dataclasses import dataclass

from planrun.repo.git import Git
from planrun.repo.history import literal

_PREFIX = "planrun-"
_FIELDS = ("%H", "%ct", "%b", "%(trailers:only,unfold)")
# The user's own `log.*` settings must not change what is printed.
_LOG = ("log", "--no-show-signature", "--no-color", "--no-notes", "--encoding=UTF-8")


@dataclass(frozen=True, slots=True)
class Revision:
    commit: str
    at: float
    body: str
    trailers: tuple[tuple[str, str], ...]
    """planrun's, in lower case and without their prefix."""
    blob_before: str | None
    blob: str | None

    def every(self, name: str) -> tuple[str, ...]:
        return tuple(value for key, value in self.trailers if key == name)

    def one(self, name: str) -> str:
        return next(iter(self.every(name)), "")


def revisions_of(git: Git, tip: str, path: str) -> Iterator[Revision]:
    """Newest first, through renames, and back to where the file was made."""
    options = ("--follow", "--topo-order", "--no-merges", "--root", "--raw", "--no-abbrev", "-z")
    log = git.raw(*_LOG, *options, f"--format={'%x00'.join(_FIELDS)}", tip, "--", literal(path))
    fields = iter(log.decode(errors="replace").split("\0"))
    for commit, at, body, trailers, change in zip(*[fields] * 5, strict=False):
        _, _, before, after, status = change.split()
        for _ in range(2 if status[0] in "RC" else 1):
            next(fields)
        # A copy's past belongs to the file that it was copied from.
        is_new = status[0] in "AC"
        blobs = (None if is_new else before, None if status == "D" else after)
        yield Revision(commit, float(at), body, tuple(_ours(trailers)), *blobs)
        if is_new:
            return


def reverted_by(git: Git, tip: str, commit: str) -> str | None:
    """The commit that says it reverts this one, unless that was reverted in its turn."""
    says_so = ("--fixed-strings", f"--grep=This reverts commit {commit}")
    reverts = git(*_LOG, "--format=%H", *says_so, f"{commit}..{tip}", "--").split()
    return next((each for each in reverts if not reverted_by(git, tip, each)), None)


def _ours(trailers: str) -> Iterator[tuple[str, str]]:
    for line in trailers.split("\n"):
        key, _, value = line.partition(":")
        if key.lower().startswith(_PREFIX):
            yield key.lower().removeprefix(_PREFIX), value.strip()
