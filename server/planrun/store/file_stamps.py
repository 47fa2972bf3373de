"""Tells that a file has changed without opening it, for those who look many times a second."""

import math
import os
import time
from pathlib import Path

_COARSEST_CLOCK_S = 2


def stamp_of(path: Path) -> tuple[int, ...] | None:
    """A value that changes when the file does. None if there is no such file."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


class FileWatcher:
    """Tells whether a file may have changed. It gives false alarms, but misses no change."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._stamp: object = self
        self._looked_at = self._settled_at = -math.inf

    def may_have_changed(self) -> bool:
        # Two writes within one tick of the file system's clock leave the same stamp. So a new
        # stamp is trusted only after a look that came later than any such write.
        stamp, now = stamp_of(self._path), time.monotonic()
        if stamp != self._stamp:
            self._stamp, self._settled_at = stamp, now + _COARSEST_CLOCK_S
        before, self._looked_at = self._looked_at, now
        return before < self._settled_at
