"""A turn's readable record, written as it goes."""

import re
from pathlib import Path

from planrun.workers.process.capped_log import CappedLog

KEPT_BYTES = 1_000_000
_LONGEST_ENTRY = 8000
_UNPRINTABLE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text)


class Transcript:
    def __init__(self, path: Path) -> None:
        self._log = CappedLog(str(path), KEPT_BYTES)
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
        self._write(self._gap())
        self._log.close()

    def _gap(self) -> str:
        return "\n" if self._speaker else ""

    def _write(self, text: str) -> None:
        self._log.write(printable(text).encode(errors="replace"))
