"""What lies in a working tree, be it a lane or the user's checkout."""

import re
import shutil
from collections.abc import Collection
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from planrun.repo.git import Git, nul_separated, split_paths
from planrun.repo.trees import scratch_index, set_in_index

DEPENDENCY_FOLDERS = ("node_modules", ".venv", "venv", ".tox", ".nox", "*.egg-info", ".gradle")
CACHE_FOLDERS = (
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".hypothesis",
    ".turbo",
    ".parcel-cache",
)
_UNTRACKED = ("ls-files", "-z", "--others", "--directory")


class Snapshot(NamedTuple):
    """The files of a working tree, stored as a git tree."""

    tree: str
    repositories: tuple[str, ...]
    """Nested repositories, which a commit cannot hold."""
    unreadable: tuple[str, ...]
    """Folders with tracked files, in which git could not look for new ones."""


def dirty_paths(git: Git) -> list[str]:
    """Staged, changed and untracked files, but no new dependency or cache folders."""
    status = git.paths("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no")
    return sorted({*(entry[3:] for entry in status), *addable(git)})


def addable(git: Git) -> list[str]:
    """The untracked files that a commit would take."""
    patterns = [f"{name}/" for name in (*DEPENDENCY_FOLDERS, *CACHE_FOLDERS)]
    patterns += ["node_modules", ".venv"]  # Also when they are links.
    if (git.folder / "Cargo.toml").exists():
        patterns.append("/target/")
    excludes = [f"--exclude={pattern}" for pattern in patterns]
    return git.paths("ls-files", "-z", "--others", "--exclude-standard", *excludes)


def untracked(git: Git) -> set[str]:
    """Ignored files too. A folder with nothing tracked in it is one entry, ending in a slash."""
    return set(git.paths(*_UNTRACKED))


def outside(paths: Collection[str], entries: Collection[str]) -> list[str]:
    """The paths that are not among `entries`, nor under an entry that ends in a slash."""
    folders = tuple(entry for entry in entries if entry.endswith("/"))
    return [path for path in paths if path not in entries and not path.startswith(folders)]


def take(git: Git, own_git_dir: Path, base: str, leave: Collection[str] = ()) -> Snapshot:
    """Stores the working tree, with the paths in `leave` as the commit `base` has them.

    It goes by the files alone, so whatever a worker staged or committed makes no difference.
    """
    with scratch_index(git) as (scratch, index):
        if (own_git_dir / "index").exists():
            # The real index's timestamps spare git from reading every file.
            shutil.copy2(own_git_dir / "index", index)
        scratch("read-tree", "--reset", base)
        touched, gone = (outside(paths, leave) for paths in _touched_and_gone(scratch))
        others, warnings = scratch.with_warnings(*_UNTRACKED)
        # A folder that took a tracked file's place is not among the untracked ones.
        new = outside(addable(scratch), leave) if others or gone else []
        set_in_index(scratch, dict.fromkeys(gone))
        if files := [*(path for path in new if not path.endswith("/")), *touched]:
            update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
            scratch(*update, stdin=nul_separated(files))
        return Snapshot(
            scratch("write-tree"),
            tuple(path for path in new if path.endswith("/")),
            tuple(re.findall(r"could not open directory '(.*)': Permission denied", warnings)),
        )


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


def is_dependency_folder(root: Path, path: str) -> bool:
    place = root / path
    if place.name == "target":
        return (place.parent / "Cargo.toml").exists()
    return any(fnmatchcase(place.name, pattern) for pattern in DEPENDENCY_FOLDERS)


def is_cache_folder(path: str) -> bool:
    return Path(path).name in CACHE_FOLDERS
