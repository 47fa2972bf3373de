"""A log file of bounded size. Supervisors use it, so it may import only the standard library."""

import os
from contextlib import suppress

END = ".end"
"""Added to a full log's name: the file with its newest text, for readers, until it is closed."""
_END_BYTES = 200_000


class CappedLog:
    """Keeps `kept` bytes from each end. A full disk loses text, but stops nothing."""

    def __init__(self, path: str, kept: int) -> None:
        self._path, self._kept = path, kept
        self._seen = 0
        self._tail = bytearray()
        self._in_end = 0

    def write(self, data: bytes) -> None:
        room = max(self._kept - self._seen, 0)
        self._seen += len(data)
        if room:
            append(self._path, data[:room])
        self._tail += data[room:]
        del self._tail[: -self._kept]
        if len(data) > room:
            self._show_end(data[room:])

    def _show_end(self, data: bytes) -> None:
        self._in_end += len(data)
        if self._in_end <= 2 * _END_BYTES:
            append(self._path + END, data)
            return
        notice = b"\n[planrun leaves out some output here, until the command ends]\n"
        append(f"{self._path}.new", notice + self._tail[-_END_BYTES:])
        self._in_end = _END_BYTES
        with suppress(OSError):
            os.replace(f"{self._path}.new", self._path + END)

    def close(self) -> None:
        if self._in_end:
            with suppress(OSError):
                os.unlink(self._path + END)
        cut = self._seen - self._kept - len(self._tail)
        notice = f"\n[planrun left out {cut} bytes here]\n".encode() if cut > 0 else b""
        append(self._path, notice + self._tail)


def append(path: str, data: bytes) -> None:
    """A new file is for its owner alone, since a command may print a secret."""
    flags = os.O_WRONLY | os.O_APPEND | os.O_CREAT
    with suppress(OSError), open(os.open(path, flags, 0o600), "ab") as file:
        file.write(data)
