"""Builds a task that is not Markdown. Its box and its attributes stand on the line of its title."""

from collections.abc import Iterable

from planrun.plan.attributes.inline import read_inline, without_inline
from planrun.plan.dialects.common.cancelled import cancellation, without_cancellation
from planrun.plan.dialects.outline import Entry, TaskOutline, label_span
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document
from planrun.plan.markdown.inline import without_bold
from planrun.plan.model import Box, Edit, Slot

BOX = late_regex(r"\[([ xX])\](?!\S) ?")


class Title:
    """The part of a line that names a task."""

    def __init__(self, document: Document, line: int, start: int, end: int) -> None:
        self.document, self.line, self.start, self.end = document, line, start, end
        written = document.lines[line][start:end]
        found = BOX.match(written)
        self.cancelled = cancellation(document, line, start + (found.end() if found else 0), end)
        text = without_bold(without_inline(written[found.end() :] if found else written))
        self.text = without_cancellation(text) if self.cancelled else text
        span = document.span(line, start, start + 3)
        self.box = Box(span, found[1] != " ", self.text) if found else None

    def line_unmarked(self) -> str:
        """Its whole line, without what a run writes there."""
        line = self.document.lines[self.line]
        rest = line[self.start :]
        return line[: self.start] + without_inline(
            BOX.sub("", rest, 1) if self.box else rest, "skip"
        )


def entry_outline(
    title: Title, label: str | None, name: str, lines: range, text: str, status: Box | None = None
) -> TaskOutline:
    """`text` is what its worker is told, and `status` a box outside the title."""
    document, line = title.document, title.line
    attributes, unskip = read_inline(document, line)
    column = document.lines[line].find(label) if label else -1
    span = label_span(document, line, column, label or "")
    task = TaskOutline(label, span, name, lines[0], lines[0], lines[-1], inferred=True)
    new_box = Edit(document.span(line, title.start, title.start), "[ ] ")
    slot = Slot(line, column=title.end)
    task.entry = Entry(text, status or title.box, attributes, slot, tuple(unskip), new_box)
    task.cancelled = tuple(title.cancelled)
    return task


def text_of(title: Title, lines: Iterable[int]) -> str:
    written = title.document.lines
    return "\n".join(title.line_unmarked() if at == title.line else written[at] for at in lines)
