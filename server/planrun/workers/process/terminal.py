"""Draws a command's output as a terminal does, so that a progress bar is one line.

Only for output. Drawing hides what was written over, and a command to approve must be seen whole.
Secrets are masked before it, since one that is partly written over can no longer be found.
"""

import re

_UNDRAWN = re.compile(
    r"\x1b(?:\[[0-?]*+[ -/]*+[@H-ILM-~]|\[[0-9;]*+[:<-?][0-?]*+[A-K]"
    r"|\][^\x07\x1b\n]*+(?:\x07|\x1b\\)|[()][0-B]|[78=>])|\x07"
)
"""Colours, titles, modes and the bell. Clearing the screen too, which would lose output."""
_MOVE = re.compile(r"\r|\x08|\x1b\[([0-9]{0,6}+)[0-9;]*+([A-GJK])")
_UNFINISHED = re.compile(r"\x1b(?:\[[0-?]{0,99}+|\][^\x07\x1b\n]{0,2000}+\x1b?|[()])?\Z")
_HEIGHT, _WIDTH = 100, 1000
"""How far the cursor can be sent. Text itself is never cut or wrapped."""


class Screen:
    """Takes output in pieces, which may end anywhere. Other control characters stay in `lines`."""

    def __init__(self) -> None:
        self.lines = [""]
        self._row = self._column = self._top = 0
        self._cells: list[str] = []
        """The cursor's line, which as a string would be copied for each character drawn."""
        self._unfinished = ""

    @property
    def settled(self) -> int:
        """How many of the first lines have scrolled out of the cursor's reach."""
        return self._top

    def feed(self, output: str) -> None:
        output = self._unfinished + output
        cut = _UNFINISHED.search(output, max(len(output) - 2100, 0))
        output, self._unfinished = (output[: cut.start()], cut[0]) if cut else (output, "")
        output, position = _UNDRAWN.sub("", output).replace("\r\n", "\n"), 0
        for move in _MOVE.finditer(output):
            self._write(output[position : move.start()])
            self._obey(move[2] or move[0], int(move[1] or 0))
            position = move.end()
        self._write(output[position:])
        self.lines[self._row] = "".join(self._cells)

    def _write(self, text: str) -> None:
        pieces = text.split("\n")
        for index, piece in enumerate(pieces):
            if index:
                self._column = 0
                if self._row == len(self.lines) - 1:
                    self.lines += pieces[index:]
                    self._go_to(len(self.lines) - 1)
                    self._column = len(self._cells)
                    self._top = max(self._top, len(self.lines) - _HEIGHT)
                    return
                self._go_to(self._row + 1)
            if piece:
                self._cells += " " * (self._column - len(self._cells))
                self._cells[self._column : self._column + len(piece)] = piece
                self._column += len(piece)

    def _obey(self, code: str, number: int) -> None:
        count = number or 1
        match code:
            case "\r":
                self._column = 0
            case "\x08" | "D":
                self._column = max(self._column - count, 0)
            case "C":
                self._column = min(self._column + count, max(len(self._cells), _WIDTH))
            case "G":
                self._column = min(count - 1, _WIDTH)
            case "A" | "F" | "B" | "E":
                row = self._row + (-count if code in "AF" else count)
                self._go_to(min(max(row, self._top), len(self.lines) - 1))
                self._column = 0 if code in "EF" else self._column
            case "K" if number == 1:
                erased = min(self._column + 1, len(self._cells))
                self._cells[:erased] = " " * erased
            case "K":
                del self._cells[0 if number else self._column :]
            case "J" if number == 0:
                del self._cells[self._column :]
                del self.lines[self._row + 1 :]

    def _go_to(self, row: int) -> None:
        self.lines[self._row] = "".join(self._cells)
        self._row, self._cells = row, list(self.lines[row])


def drawn(output: str) -> str:
    screen = Screen()
    screen.feed(output)
    return "\n".join(screen.lines)
