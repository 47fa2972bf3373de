"""Reads and writes single files of the user's checkout, and reads its index."""

import stat
from pathlib import Path

from planrun.repo import history
from planrun.repo.files import remove
from planrun.repo.git import Git
from planrun.repo.trees import Blob


def index_of(git: Git) -> dict[str, Blob]:
    entries = (entry.partition("\t") for entry in git.paths("ls-files", "-z", "--stage"))
    return {path: Blob(*details.split()[:2]) for details, _, path in entries}


def id_on_disk(git: Git, path: str) -> str | None:
    """The id that git would give the file as it is now. None if it is not there."""
    file = git.folder / path
    if file.is_symlink():
        return git("hash-object", "--stdin", stdin=bytes(file.readlink()))
    if file.is_dir():
        return history.resolve(Git(file), "HEAD")
    return git("hash-object", "--", path) if file.exists() else None


def stamp_of(root: Path, path: str) -> list[int] | None:
    """A file's size and time of writing. None if it is missing, a folder, or beyond a link."""
    try:
        found = (root / path).lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    is_file = not stat.S_ISDIR(found.st_mode) and not is_beyond_a_link(root, path)
    return [found.st_size, found.st_mtime_ns] if is_file else None


def is_beyond_a_link(root: Path, path: str) -> bool:
    return any((root / folder).is_symlink() for folder in Path(path).parents[:-1])


def check_out_whole(git: Git, path: str) -> None:
    """Writes the index's version of a file, or fails and leaves the file as it was."""
    file = git.folder / path
    # Always the same, so that the next try clears away what a kill has left.
    scratch = file.with_name(".planrun-checkout.tmp")
    remove(scratch)
    scratch.mkdir(parents=True)
    try:
        git("checkout-index", f"--prefix={scratch}/", "--", path)
        (scratch / path).replace(file)
    finally:
        remove(scratch)
