"""Finds a run's work on another branch by its content, as after a squash or a rebase merge."""

import tempfile
from functools import lru_cache
from pathlib import Path

from planrun.repo import history, trees
from planrun.repo.git import Git, GitError
from planrun.repo.trees import Blob, FileChange

_MOST_COMMITS = 200
_MOST_PATHS = 100


@lru_cache(maxsize=64)
def landed_as(root: Path, fork: str, commit: str, tip: str, plan: str) -> str | None:
    """The oldest commit up to `tip` that has all that `commit` changed since `fork`.

    That is `commit` itself, if `tip` descends from it. A reverted copy does not count.
    All three are ids, not names that can move.
    """
    git = Git(root)
    if history.is_ancestor(git, commit, tip):
        return commit
    shared = git.maybe("merge-base", commit, tip)
    if shared is None or history.is_ancestor(git, tip, commit):
        return None
    # If `fork` was amended or rebased away, what lies before it is not the run's work.
    base = fork if history.is_ancestor(git, shared, fork) else shared
    everything = trees.changes(git, base, commit)
    # Ticks can be merged in many ways. They count only where there is nothing else.
    if not (work := [change for change in everything if change.path != plan] or everything):
        return None
    paths = [history.literal(change.path) for change in work[:_MOST_PATHS]]
    listing = ("rev-list", "--first-parent", "--reverse", f"{commit}..{tip}", "--", *paths)
    later = git(*listing).split()[:_MOST_COMMITS]
    # Before the copy of `base`, the files look as they do after a revert of that.
    touched = {change.path for change in work}
    if before := [each for each in trees.changes(git, shared, base) if each.path in touched]:
        copy = next((each for each in later if _has(git, each, base, before)), None)
        later = later[later.index(copy) + 1 :] if copy else later
    found = next((each for each in later if _has(git, each, commit, work)), None)
    reverts = [FileChange(each.path, each.after, each.before) for each in work]
    return None if found is None or _has(git, tip, base, reverts) else found


def changes_more_than(root: Path, older: str, commit: str, plan: str) -> bool:
    """Whether anything but the plan differs between the two commits."""
    return any(change.path != plan for change in trees.changes(Git(root), older, commit))


def _has(git: Git, candidate: str, commit: str, work: list[FileChange]) -> bool:
    theirs = {change.path: change.after for change in trees.changes(git, commit, candidate)}
    return all(_holds(git, each, theirs[each.path]) for each in work if each.path in theirs)


def _holds(git: Git, change: FileChange, theirs: Blob | None) -> bool:
    """Whether merging the change into a file that has others too would leave that as it is."""
    before, after = change.before, change.after
    if not (before and after and theirs) or theirs == before:
        return False
    if trees.SUBMODULE in (after.mode, theirs.mode) or after.mode not in (before.mode, theirs.mode):
        return False
    with tempfile.TemporaryDirectory(prefix="planrun-") as folder:
        files = [Path(folder, name) for name in ("theirs", "before", "after")]
        for file, blob in zip(files, (theirs, before, after), strict=True):
            file.write_bytes(trees.read_blob(git, blob))
        try:
            return git.raw("merge-file", "-p", *map(str, files)) == files[0].read_bytes()
        except GitError:
            return False
