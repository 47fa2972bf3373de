"""A Markdown file's blocks, line by line. Recognisers read this and never the parser's events."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from operator import attrgetter

from msgspec import Struct

from planrun.plan.markdown.lines import BOM, bare_lines, first_line_end
from planrun.plan.model import Box, Span

_LINE = attrgetter("line")


class LineKind(Enum):
    BLANK = auto()
    TEXT = auto()
    HEADING = auto()
    RULE = auto()
    CODE = auto()
    HTML = auto()
    FRONT_MATTER = auto()


class Heading(Struct):
    line: int
    end_line: int
    """Differs from `line` when the heading is underlined."""
    level: int
    text: str
    section_end: int
    """The line before the next heading of this level or above."""
    parent: "Heading | None" = None


class Item(Struct):
    line: int
    end_line: int
    marker: str
    """`-`, `*`, `+`, or a number with its `.` or `)`."""
    column: int
    """Where its content starts."""
    parent: "Item | None"
    quoted: bool
    text: str = ""
    """Its opening words on one line, without the box."""
    text_end: int = 0
    """The last line of `text`."""
    box: Box | None = None
    mark: str = ""
    """What stands between the box's brackets."""
    starred: bool = False

    @property
    def number(self) -> str | None:
        return self.marker[:-1] or None

    def ancestors(self) -> "Iterator[Item]":
        item = self.parent
        while item:
            yield item
            item = item.parent


class Fence(Struct):
    line: int
    end_line: int
    column: int
    marker: str
    info: str
    closed: bool

    @property
    def body(self) -> range:
        return range(self.line + 1, self.end_line + (not self.closed))


@dataclass(slots=True)
class Document:
    lines: list[str]
    """At least one line. Line ends and the BOM are removed; no-break spaces become spaces."""
    has_bom: bool
    line_end: str
    kinds: list[LineKind]
    headings: list[Heading] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    item_at: dict[int, Item] = field(default_factory=dict)
    """The innermost item that starts on a line."""
    fences: dict[int, Fence] = field(default_factory=dict)
    closer: str | None = None
    nested: dict[int, tuple[int, ...]] = field(default_factory=dict)
    """The fences that are read as their author nested them. See `nested_fences`."""
    literal: bool = False
    """Whether nothing is to be inferred from its prose."""

    @classmethod
    def of(cls, text: str) -> "Document":
        """A document with only its lines; `read_blocks` fills in the rest."""
        plain = text.removeprefix(BOM).replace("\xa0", " ").replace("\u202f", " ")
        lines = bare_lines(plain)
        filled, blank = LineKind.TEXT, LineKind.BLANK
        kinds = [filled if line.strip(" \t") else blank for line in lines]
        return cls(lines, text.startswith(BOM), first_line_end(text), kinds)

    def span(self, line: int, start: int = 0, end: int | None = None) -> Span:
        """Part of a line, as columns of the original text, where a BOM counts."""
        shift = self.has_bom and line == 0
        end = len(self.lines[line]) if end is None else end
        return Span(line, start + shift, line, end + shift)

    def whole_line(self, line: int) -> Span:
        """The span to delete to remove a line: its text and one line end."""
        if line + 1 < len(self.lines) or line == 0:
            return Span(line, self.span(line).column, line + 1, 0)
        return Span(line - 1, self.span(line - 1).end_column, line, len(self.lines[line]))

    def items_in(self, first: int, last: int) -> list[Item]:
        start = bisect_left(self.items, first, key=_LINE)
        stop = bisect_left(self.items, last + 1, key=_LINE)
        return self.items[start:stop]

    def heading_above(self, line: int) -> Heading | None:
        """The nearest heading at or above a line."""
        count = bisect_right(self.headings, line, key=_LINE)
        return self.headings[count - 1] if count else None

    def headings_around(self, line: int) -> Iterator[Heading]:
        """The headings whose sections hold a line, innermost first, without the file's title."""
        heading = self.heading_above(line)
        while heading and heading.level > 1:
            yield heading
            heading = heading.parent

    def boxes_in(self, first: int, last: int) -> Iterator[Box]:
        return (item.box for item in self.items_in(first, last) if item.box)

    def fenced_lines(self) -> set[int]:
        return {line for fence in self.fences.values() for line in fence.body}

    def next_filled(self, line: int, last: int) -> int | None:
        """The first line after `line`, up to `last`, that is not blank."""
        return next((at for at in range(line + 1, last + 1) if self.lines[at].strip()), None)

    def last_filled(self, first: int, last: int) -> int:
        while last > first and not self.lines[last].strip():
            last -= 1
        return last

    def code(self, fence: Fence) -> str:
        """A fence's content, less the indentation that the fence itself has."""
        lines, margin = (self.lines[at] for at in fence.body), fence.column
        return "\n".join(line[:margin].lstrip(" \t") + line[margin:] for line in lines)
