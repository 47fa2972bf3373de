"""A log file of bounded size. Supervisors use it, so it may import only the standard library."""

import os
from contextlib import suppress


class CappedLog:
    """Keeps `kept` bytes from each end. A full disk loses text, but stops nothing."""

    def __init__(self, path: str, kept: int) -> None:
        self._path, self._kept = path, kept
        self._seen = 0
        self._tail = bytearray()

    def write(self, data: bytes) -> None:
        room = max(self._kept - self._seen, 0)
        self._seen += len(data)
        if room:
            append(self._path, data[:room])
        self._tail += data[room:]
        del self._tail[: -self._kept]

    def close(self) -> None:
        cut = self._seen - self._kept - len(self._tail)
        notice = f"\n[planrun left out {cut} bytes here]\n".encode() if cut > 0 else b""
        append(self._path, notice + self._tail)


def append(path: str, data: bytes) -> None:
    """A new file is for its owner alone, since a command may print a secret."""
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT
    with suppress(OSError), open(os.open(path, flags, 0o600), "ab") as file:
        file.write(data)
