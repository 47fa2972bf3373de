"""What lies in a working tree, be it a lane or the user's checkout."""

import re
import shutil
import stat
from collections.abc import Collection
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from planrun.repo.git import Git, nul_separated
from planrun.repo.trees import Blob, blob_at, scratch_index, set_in_index, tree_with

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
MOST_NAMED = 64
"""With more files to name than this, it is quicker to have git go through them all."""
_LARGEST_PLAIN = 1 << 20
_TRACKED = ("diff-files", "--name-status", "-z", "--no-renames", "--ignore-submodules=dirty")
_UNTRACKED = ("ls-files", "-z", "--others", "--directory")


@dataclass(frozen=True, slots=True)
class Survey:
    """How the files stand against the index."""

    touched: tuple[str, ...]
    """Tracked files that are there, and may have changed."""
    gone: tuple[str, ...]
    untracked: frozenset[str]
    """As `untracked` gives them."""
    unreadable: tuple[str, ...]
    """Folders with tracked files, in which no new file could be seen."""


@dataclass(frozen=True, slots=True)
class Contents:
    tree: str
    repositories: tuple[str, ...]
    """Nested repositories, which a commit cannot hold."""
    found: Survey
    """Against the base."""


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


def changed_tracked(git: Git, commit: str) -> list[str]:
    return git.paths("diff", "--name-only", "-z", "--no-renames", commit, "--")


def untracked(git: Git) -> set[str]:
    """Ignored ones too. A folder with nothing tracked in it is one entry, ending in a slash."""
    return set(git.paths(*_UNTRACKED))


def survey(git: Git) -> Survey:
    """In a large repository, these two walks are most of what a small task costs."""
    (tracked, doubts), (others, warnings) = git.paths_side_by_side(_TRACKED, _UNTRACKED)
    statuses = dict(zip(tracked[1::2], tracked[::2], strict=True))
    if doubts:
        # It leaves out a file that it cannot reach, which this slower listing does not.
        statuses = dict.fromkeys(git.paths("ls-files", "-z", "--modified"), "M") | statuses
    return Survey(
        tuple(path for path, status in statuses.items() if status != "D"),
        tuple(path for path, status in statuses.items() if status == "D"),
        frozenset(others),
        tuple(re.findall(r"could not open directory '(.*)': Permission denied", warnings)),
    )


def contents(
    git: Git, own_git_dir: Path, base: str, leave: Collection[str] = (), *, indexed: bool = False
) -> Contents:
    """The working tree as a git tree, with the paths in `leave` as `base` has them.

    It goes by the files alone, so whatever a worker staged or committed makes no difference.
    `indexed` says that the index is known to hold `base`.
    """
    folders = tuple(path for path in leave if path.endswith("/"))

    def taken(paths: Collection[str]) -> list[str]:
        return [path for path in paths if path not in leave and not path.startswith(folders)]

    found = survey(git) if indexed else None
    if found and not (found.untracked or found.gone):
        edits = _plain_edits(git, base, taken(found.touched))
        if edits is not None:
            return Contents(tree_with(git, base, edits), (), found)
    with scratch_index(git) as (scratch, index):
        if (own_git_dir / "index").exists():
            # The real index's timestamps spare git from reading every file.
            shutil.copy2(own_git_dir / "index", index)
        if found is None:
            scratch("read-tree", "--reset", base)
            found = survey(scratch)
        # A folder that took a tracked file's place is not among the untracked ones.
        new = taken(addable(scratch)) if found.untracked or found.gone else []
        repositories = tuple(path for path in new if path.endswith("/"))
        files = [*(path for path in new if not path.endswith("/")), *taken(found.touched)]
        set_in_index(scratch, dict.fromkeys(taken(found.gone)))
        if files:
            update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
            scratch(*update, stdin=nul_separated(files))
        return Contents(scratch("write-tree"), repositories, found)


def _plain_edits(git: Git, base: str, paths: list[str]) -> dict[str, Blob] | None:
    """Stores edited files without writing an index, which takes as long as the project is large.

    None if the index would have a say: in a change of mode, or in what becomes of a CR.
    """
    if len(paths) > MOST_NAMED:
        return None
    modes = {}
    for path in paths:
        before, file = blob_at(git, base, path), git.folder / path
        try:
            status = file.lstat()
            mode = "100755" if status.st_mode & stat.S_IXUSR else "100644"
            is_same_kind = before and before.mode == mode and stat.S_ISREG(status.st_mode)
            if not is_same_kind or status.st_size > _LARGEST_PLAIN or b"\r" in file.read_bytes():
                return None
        except OSError:
            return None
        modes[path] = mode
    ids = git("hash-object", "-w", "--", *paths).split() if paths else []
    return {path: Blob(modes[path], stored) for path, stored in zip(paths, ids, strict=True)}


def is_dependency_folder(root: Path, path: str) -> bool:
    place = root / path
    if place.name == "target":
        return (place.parent / "Cargo.toml").exists()
    return any(fnmatchcase(place.name, pattern) for pattern in DEPENDENCY_FOLDERS)


def is_cache_folder(path: str) -> bool:
    return Path(path).name in CACHE_FOLDERS
