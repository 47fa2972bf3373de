"""Tells whether a disk is full. A process that it stopped may have had no room to say so."""

import os
from contextlib import suppress
from pathlib import Path

_LEAST_BYTES = 256 * 1024
"""A write that fails may leave a little room, or give back what it had taken."""


def full_disk(*folders: Path) -> str:
    """Words for the first of `folders` whose disk is out of space or inodes. Empty if none is."""
    for folder in folders:
        # Windows has no `statvfs`.
        with suppress(OSError, AttributeError):
            disk = os.statvfs(folder)
            # A file system that keeps no count gives a total of 0.
            no_space = disk.f_blocks and disk.f_bavail * disk.f_frsize < _LEAST_BYTES
            if no_space or (disk.f_files and not disk.f_favail):
                return f"The disk that holds {folder} is full. Free some space."
    return ""
