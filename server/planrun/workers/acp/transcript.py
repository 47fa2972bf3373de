"""A turn's readable record, written as it goes."""

import os
import re
from contextlib import suppress
from pathlib import Path

KEPT_HEAD_BYTES = KEPT_TAIL_BYTES = 1_000_000
_LONGEST_ENTRY = 8000
_UNPRINTABLE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text)


class Transcript:
    """Past its limit the middle is left out. A full disk loses text, but never the turn."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._seen = 0
        self._tail = bytearray()
        self._speaker: str | None = None

    def stream(self, speaker: str, text: str) -> None:
        """Adds a piece of text to the same speaker's last entry, or begins a new one."""
        if speaker != self._speaker:
            text = f"{self._gap()}[{speaker}] {text.lstrip()}"
            self._speaker = speaker
        self._write(text)

    def entry(self, label: str, text: str) -> None:
        if len(text) > _LONGEST_ENTRY:
            half = _LONGEST_ENTRY // 2
            text = f"{text[:half]}\n[{len(text) - 2 * half} characters left out]\n{text[-half:]}"
        self._write(f"{self._gap()}[{label}] " + text.strip().replace("\n", "\n    ") + "\n")
        self._speaker = None

    def note(self, text: str) -> None:
        self.entry("planrun", text)

    def close(self) -> None:
        cut = self._seen - KEPT_HEAD_BYTES - len(self._tail)
        notice = f"\n[planrun left out {cut} bytes here]\n".encode() if cut > 0 else b""
        self._append(notice + self._tail + self._gap().encode())

    def _gap(self) -> str:
        return "\n" if self._speaker else ""

    def _write(self, text: str) -> None:
        data = printable(text).encode(errors="replace")
        room = max(KEPT_HEAD_BYTES - self._seen, 0)
        self._seen += len(data)
        if room:
            self._append(data[:room])
        self._tail += data[room:]
        del self._tail[:-KEPT_TAIL_BYTES]

    def _append(self, data: bytes) -> None:
        def private(path: str, flags: int) -> int:
            return os.open(path, flags, 0o600)

        with suppress(OSError), open(self._path, "ab", opener=private) as file:
            file.write(data)
