"""The lines of a process's log file, kept up to date by reading only what is new."""

import codecs
from contextlib import suppress
from pathlib import Path

from planrun.service.text import plain
from planrun.workers.process.capped_log import END
from planrun.workers.process.terminal import Screen, drawn


class GrowingOutput:
    def __init__(self, path: Path) -> None:
        self._path, self._read_to = path, 0
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._screen = Screen()
        self._settled: list[str] = []
        self._rows_settled = 0

    def lines(self) -> list[str]:
        screen, end = self._screen, ""
        with suppress(FileNotFoundError), self._path.open("rb") as file:
            file.seek(self._read_to)
            screen.feed(self._decoder.decode(file.read()))
            self._read_to = file.tell()
            end = Path(f"{self._path}{END}").read_bytes().decode(errors="replace")
        if rows := screen.lines[self._rows_settled : screen.settled]:
            self._settled += plain("\n".join(rows) + "\n").splitlines()
            self._rows_settled = screen.settled
        rest = "\n".join(screen.lines[screen.settled :]) + drawn(end)
        return self._settled + plain(rest).splitlines()
