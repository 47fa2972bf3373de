"""Makes a write outlast a power cut. Standard library only, since supervisors use it."""

import os
import sys
from contextlib import suppress


def flush(descriptor: int) -> None:
    """On macOS fsync leaves the data in the drive's cache, but some file systems offer no more."""
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def flush_path(path: str | os.PathLike[str]) -> None:
    """Of a folder, this flushes which files it has."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        flush(descriptor)
    finally:
        os.close(descriptor)
