"""Writes that a crash leaves either undone or whole."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

if sys.platform != "win32":
    import fcntl


def write_atomically(
    path: Path, data: bytes, unless: Callable[[], bool] | None = None, mode: int = 0o600
) -> bool:
    """Replaces a file, and says whether it did.

    Keeps the mode of the file that it replaces. `unless` is asked at the last moment.
    """
    scratch = path.parent / f".planrun-{os.urandom(6).hex()}.tmp"
    handle = os.open(scratch, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(data)
            file.flush()
            _flush(handle)
        os.chmod(scratch, path.stat().st_mode if path.exists() else mode)
        if unless and unless():
            return False
        os.replace(scratch, path)
        return True
    finally:
        scratch.unlink(missing_ok=True)


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def _flush(descriptor: int) -> None:
    """On macOS fsync leaves the data in the drive's cache, but some file systems offer no more."""
    if sys.platform == "darwin":
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)
