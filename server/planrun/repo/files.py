"""Removes, moves and copies the files of a working tree, whether they are folders or not."""

import os
import shutil
import stat
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from hashlib import sha256
from itertools import zip_longest
from pathlib import Path

from planrun.repo.untracked import folders_above, size_in

_LARGEST_BYTES, _MOST_BYTES, _MOST_FILES = 10_000_000, 100_000_000, 1000

Skeleton = Mapping[str, "Skeleton"]
"""Folders by name, each with those inside it."""


def is_a_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def leads_out(root: Path, path: str | Path) -> bool:
    """Whether a link on the way to `path`, which a worker may have made, leaves `root`."""
    return not Path(os.path.realpath((root / path).parent)).is_relative_to(os.path.realpath(root))


def size_of(file: Path) -> int:
    """0 if it is not there."""
    try:
        return file.lstat().st_size
    except OSError:
        return 0


def remove(path: Path) -> None:
    _allow_changes_in(path.parent)
    if is_a_folder(path):
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def reduce_to(folder: Path, skeleton: Skeleton, spared: Collection[str] = ()) -> None:
    """Leaves only the empty folders of `skeleton` in `folder`, and the entries named in `spared`.

    One that is there already is emptied, which is much quicker than making it again.
    """
    folder.mkdir(parents=True, exist_ok=True)
    for name in set(os.listdir(folder)).difference(spared):
        mode = os.lstat(path := folder / name).st_mode
        if not (name in skeleton and stat.S_ISDIR(mode) and mode & stat.S_IRWXU == stat.S_IRWXU):
            remove(path)
    for name, inner in skeleton.items():
        reduce_to(folder / name, inner)


def move_out(root: Path, paths: Iterable[str], into: Path) -> None:
    """Moves files out of `root`, to the same paths under `into`."""
    for path in paths:
        _allow_changes_in((root / path).parent)
        shutil.move(root / path, _cleared(into / path))


def copy_out(root: Path, paths: Iterable[str], into: Path) -> None:
    """Copies files and empty folders. A worker may be deleting some of them meanwhile."""
    for path in (path for path in paths if not leads_out(into, path)):
        if path.endswith("/"):
            (into / path).mkdir(parents=True, exist_ok=True)
            continue
        with suppress(FileNotFoundError):
            shutil.copy2(root / path, _cleared(into / path), follow_symlinks=False)


def copy_small(root: Path, stamps: Mapping[str, str], into: Path) -> None:
    """Copies as many of the stamped files as are quick to copy, those nearest the top first.

    The top folders take turns, so that a large one does not crowd out the others.
    """
    room, chosen = _MOST_BYTES, list[str]()
    by_top: dict[str, list[str]] = {}
    for path in sorted(filter(stamps.get, stamps), key=lambda path: path.count("/")):
        by_top.setdefault(path.partition("/")[0], []).append(path)
    for path in (path for turn in zip_longest(*by_top.values()) for path in turn if path):
        size = size_in(stamps[path])
        if size <= min(room, _LARGEST_BYTES) and len(chosen) < _MOST_FILES:
            room -= size
            chosen.append(path)
    for path in chosen:
        with suppress(PermissionError):
            copy_out(root, [path], into)


def prune(root: Path, paths: Iterable[str], spared: Collection[str] = ()) -> None:
    """Removes the folders that are empty now that `paths` have gone."""
    above = {folder for path in paths for folder in folders_above(path) if folder not in spared}
    for folder in sorted(above, reverse=True):
        with suppress(OSError):
            (root / folder).rmdir()


def _allow_changes_in(folder: Path) -> None:
    """Go's module cache, for one, is made of read-only folders."""
    if not os.access(folder, os.W_OK) and folder.is_dir():
        with suppress(PermissionError):
            folder.chmod(folder.stat().st_mode | stat.S_IWUSR)


def _cleared(target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    remove(target)
    return target


def digests(root: Path, paths: Iterable[str]) -> dict[str, str]:
    """A digest of each file's content. It is empty for what is not a file."""
    files = {path: root / path for path in paths}
    return {p: sha256(f.read_bytes()).hexdigest() if f.is_file() else "" for p, f in files.items()}
