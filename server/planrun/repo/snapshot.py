"""Compares a working tree with a commit and stores it, be it a lane or the user's checkout."""

import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from planrun.repo import generated, untracked
from planrun.repo.files import is_a_folder
from planrun.repo.git import Git, nul_separated, split_paths
from planrun.repo.trees import scratch_index, set_in_index


class Comparison(NamedTuple):
    """How a working tree differs from a commit."""

    git: Git
    """Its index is a scratch copy that holds that commit."""
    touched: list[str]
    """The tracked files that may have changed."""
    gone: list[str]
    new: untracked.Untracked

    def store(self, written: list[str], deleted: list[str]) -> str:
        """The commit's tree, with those files as they are on disk."""
        set_in_index(self.git, dict.fromkeys(deleted))
        if written:
            update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
            self.git(*update, stdin=nul_separated(written))
        return self.git("write-tree")


@contextmanager
def compare(
    git: Git, own_git_dir: Path, base: str, skip: Collection[str] = (), wanted: Collection[str] = ()
) -> Iterator[Comparison]:
    """Goes by the files alone, so whatever was staged or committed makes no difference.

    `skip` and `wanted` are as for `untracked.survey`.
    """
    with scratch_index(git) as (scratch, index):
        if (own_git_dir / "index").exists():
            # The real index's timestamps spare git from reading every file.
            shutil.copy2(own_git_dir / "index", index)
        scratch("read-tree", "--reset", base)
        touched, gone = _touched_and_gone(scratch)
        # A folder that took a tracked file's place is not among the untracked ones.
        replaced = [f"{path}/" for path in gone if is_a_folder(git.folder / path)]
        yield Comparison(scratch, touched, gone, untracked.survey(scratch, skip, replaced, wanted))


def dirty_paths(git: Git) -> list[str]:
    """Staged, changed and untracked files, but no new packages or caches."""
    status = git.paths("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no")
    is_generated = cache(partial(generated.kind_of, git.folder))
    new = (
        path
        for path in git.paths("ls-files", "-z", "--others", "--exclude-standard")
        if not any(map(is_generated, untracked.folders_above(path)))
    )
    return sorted({*(entry[3:] for entry in status), *new})


def staged_besides(git: Git, commit: str) -> list[str]:
    """The paths at which the index differs from `commit`."""
    return git.paths("diff-index", "--cached", "--name-only", "--no-renames", "-z", commit, "--")


def overlooked(git: Git) -> list[str]:
    """The files on disk that git was told not to look at: `skip-worktree`, `assume-unchanged`."""
    entries = git.paths("ls-files", "-z", "-v")
    flagged = (entry[2:] for entry in entries if entry[0] == "S" or entry[0].islower())
    return [path for path in flagged if (git.folder / path).exists()]


def _touched_and_gone(git: Git) -> tuple[list[str], list[str]]:
    """The tracked files that may differ from the index, and those that are no longer there."""
    options = ("--name-status", "-z", "--no-renames", "--ignore-submodules=dirty")
    output, warnings = git.with_warnings("diff-files", *options)
    fields = split_paths(output)
    statuses = dict(zip(fields[1::2], fields[::2], strict=True))
    if warnings:
        # `diff-files` leaves out a file that it cannot reach, and `ls-files` does not.
        statuses = dict.fromkeys(git.paths("ls-files", "-z", "--modified"), "M") | statuses
    gone = [path for path, status in statuses.items() if status == "D"]
    return [path for path, status in statuses.items() if status != "D"], gone
