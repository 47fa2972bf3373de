"""What lies in a working tree, be it a lane or the user's checkout."""

import shutil
from collections.abc import Collection
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from planrun.repo.command import Git, nul_separated
from planrun.repo.trees import scratch_index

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


@dataclass(frozen=True, slots=True)
class Contents:
    tree: str
    repositories: tuple[str, ...]
    """Nested repositories, which a commit cannot hold."""


def dirty_paths(git: Git) -> list[str]:
    """Staged, changed and untracked files, but no new dependency or cache folders."""
    status = git.paths("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no")
    return sorted({*(entry[3:] for entry in status), *addable(git)})


def addable(git: Git) -> list[str]:
    """The untracked files that a commit would take."""
    return _listed(git, "--others")


def changed_tracked(git: Git, commit: str) -> list[str]:
    return git.paths("diff", "--name-only", "-z", "--no-renames", commit, "--")


def untracked(git: Git) -> set[str]:
    """Ignored ones too. A folder with nothing tracked in it is one entry, ending in a slash."""
    return set(git.paths("ls-files", "-z", "--others", "--directory"))


def contents(
    git: Git, own_git_dir: Path, base: str | None, leave: Collection[str] = ()
) -> Contents:
    """The working tree as a git tree, with the paths in `leave` as `base` has them.

    It goes by the files alone, so whatever a worker staged or committed makes no difference.
    `base` is None when the index is known to hold it.
    """
    with scratch_index(git) as (scratch, index):
        if (own_git_dir / "index").exists():
            # The real index's timestamps spare git from reading every file.
            shutil.copy2(own_git_dir / "index", index)
        if base:
            scratch("read-tree", "--reset", base)
        folders = tuple(path for path in leave if path.endswith("/"))
        listed = _listed(scratch, "--others", "--modified")
        paths = [path for path in listed if path not in leave and not path.startswith(folders)]
        files = [path for path in paths if not path.endswith("/")]
        if files:
            update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
            scratch(*update, stdin=nul_separated(files))
        return Contents(scratch("write-tree"), tuple(set(paths) - set(files)))


def is_dependency_folder(root: Path, path: str) -> bool:
    place = root / path
    if place.name == "target":
        return (place.parent / "Cargo.toml").exists()
    return any(fnmatchcase(place.name, pattern) for pattern in DEPENDENCY_FOLDERS)


def is_cache_folder(path: str) -> bool:
    return Path(path).name in CACHE_FOLDERS


def _listed(git: Git, *which: str) -> list[str]:
    patterns = [f"{name}/" for name in (*DEPENDENCY_FOLDERS, *CACHE_FOLDERS)]
    patterns += ["node_modules", ".venv"]  # Also when they are links.
    if (git.folder / "Cargo.toml").exists():
        patterns.append("/target/")
    excludes = [f"--exclude={pattern}" for pattern in patterns]
    return git.paths("ls-files", "-z", *which, "--exclude-standard", *excludes)
