"""Collects changes by line, and turns them into edits that keep every line end."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

from planrun.plan.markdown.lines import first_line_end, split_lines, without_end
from planrun.plan.model import Edit, Span


class Patch:
    def __init__(self, text: str) -> None:
        self.lines = split_lines(text) or [""]
        self._default_end = first_line_end(text)
        self._replaced: list[Edit] = []
        self._inserted: dict[int, list[str]] = {}
        self._deleted: set[int] = set()

    def text_at(self, span: Span) -> str:
        return self.lines[span.line][span.column : span.end_column]

    def replace(self, span: Span, text: str) -> None:
        if self.text_at(span) != text:
            self._replaced.append(Edit(span, text))

    def add(self, edits: Iterable[Edit]) -> None:
        self._replaced += edits

    def insert_after(self, line: int, lines: Iterable[str]) -> None:
        self._inserted.setdefault(line, []).extend(lines)

    def delete(self, lines: Iterable[int]) -> None:
        self._deleted.update(lines)

    def edits(self) -> list[Edit]:
        edits = [*self._replaced, *self._insertions(), *self._deletions()]
        return sorted(edits, key=_position)

    def length(self, line: int) -> int:
        return len(without_end(self.lines[line]))

    def end_of(self, line: int) -> str:
        return self.lines[line][self.length(line) :]

    def _insertions(self) -> Iterable[Edit]:
        anchored: dict[int, list[str]] = {}
        for line, added in sorted(self._inserted.items()):
            while line in self._deleted and line > 0:
                line -= 1
            anchored.setdefault(line, []).extend(added)
        # Written before the line's own end, so that a file with no final newline stays that way.
        for line, added in anchored.items():
            if line < 0:
                bom = int(self.lines[0].startswith("\ufeff"))
                yield Edit(Span(0, bom, 0, bom), "".join(t + self._default_end for t in added))
                continue
            end = self.end_of(line) or (self.end_of(line - 1) if line else self._default_end)
            column = self.length(line)
            yield Edit(Span(line, column, line, column), "".join(end + text for text in added))

    def _deletions(self) -> Iterable[Edit]:
        for first in self._deleted:
            if first - 1 in self._deleted:
                continue
            last = first
            while last + 1 in self._deleted:
                last += 1
            # A CR above and a bare LF below would fuse into one line end.
            fuses = self.end_of(first - 1) == "\r" and self.lines[last + 1 : last + 2] == ["\n"]
            if first > 0 and (fuses or not self.end_of(last)):
                yield Edit(Span(first - 1, self.length(first - 1), last, self.length(last)), "")
            else:
                bom = int(first == 0 and self.lines[0].startswith("\ufeff"))
                end = (last + 1, 0) if self.end_of(last) else (last, self.length(last))
                yield Edit(Span(first, bom, *end), "")


def apply_edits(text: str, edits: Sequence[Edit]) -> str:
    """Applies edits whose spans refer to `text` and do not overlap, in any order."""
    starts = list(accumulate(map(len, split_lines(text)), initial=0))

    def offset(line: int, column: int) -> int:
        return starts[min(line, len(starts) - 1)] + column

    parts = []
    done = 0
    for edit in sorted(edits, key=_position):
        parts += [text[done : offset(edit.span.line, edit.span.column)], edit.text]
        done = offset(edit.span.end_line, edit.span.end_column)
    return "".join([*parts, text[done:]])


def _position(edit: Edit) -> tuple[int, int, int, int]:
    span = edit.span
    return span.line, span.column, span.end_line, span.end_column
