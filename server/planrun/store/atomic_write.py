"""Writes that a crash leaves either undone or whole."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from planrun.flush import flush

if sys.platform != "win32":
    import fcntl

_SCRATCH_NAME = re.compile(r"\.planrun-[0-9a-f]{12}\.tmp")


def write_atomically(
    path: Path,
    data: bytes,
    unless: Callable[[], bool] | None = None,
    mode: int = 0o600,
    scratch_folder: Path | None = None,
) -> bool:
    """Replaces a file, and says whether it did.

    Keeps the mode of the file that it replaces. `unless` is asked at the last moment. A kill can
    leave a scratch file until the next write: in `scratch_folder` if possible, or beside `path`.
    """

    def write_through(folder: Path) -> bool:
        with _scratch_file(folder) as (scratch, file):
            file.write(data)
            file.flush()
            flush(file.fileno())
            if sys.platform == "win32":
                file.close()  # There an open file cannot be renamed.
            os.chmod(scratch, mode)
            with suppress(FileNotFoundError):
                os.chmod(scratch, path.stat().st_mode)
            if unless and unless():
                return False
            os.replace(scratch, path)
            return True

    _remove_dead_scratch_files(path.parent)
    if scratch_folder:
        # It may be read-only, or on another mount, which only the rename shows for certain.
        with suppress(OSError):
            _remove_dead_scratch_files(private_folder(scratch_folder))
            return write_through(scratch_folder)
    return write_through(path.parent)


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


@contextmanager
def _scratch_file(folder: Path) -> Iterator[tuple[Path, BinaryIO]]:
    """A new file. It is locked while it is open, which tells it from one whose writer died."""
    while True:
        scratch = folder / f".planrun-{os.urandom(6).hex()}.tmp"
        try:
            with open(scratch, "xb", opener=partial(os.open, mode=0o600)) as file:
                if sys.platform != "win32":
                    # On a file system without locks, nobody can show it to be dead either.
                    with suppress(OSError):
                        fcntl.flock(file, fcntl.LOCK_EX)
                # Another writer may have taken it for dead before it was locked.
                if scratch.exists():
                    yield scratch, file
                    return
        finally:
            scratch.unlink(missing_ok=True)


def _remove_dead_scratch_files(folder: Path) -> None:
    if sys.platform == "win32":
        return
    for scratch in folder.glob(".planrun-*.tmp"):
        if _SCRATCH_NAME.fullmatch(scratch.name):
            with suppress(OSError):
                descriptor = os.open(scratch, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
                try:
                    fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    scratch.unlink()
                finally:
                    os.close(descriptor)
