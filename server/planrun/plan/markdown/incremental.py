"""Reads again only the blocks that an edit can have changed, and keeps the rest."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import compress, count
from operator import attrgetter, ne
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from planrun.plan.late_regex import late_regex
from planrun.plan.limits import PastLimit
from planrun.plan.markdown.blocks import end_sections, read_blocks
from planrun.plan.markdown.document import Document, Fence, Heading, Item, LineKind

_ATX = late_regex(r"#{1,6} ")
_LINE = attrgetter("line")
_Block = TypeVar("_Block", Heading, Fence, Item)


class UnchangedLines(NamedTuple):
    """The lines that an edit did not affect: those above `before`, and from `after` down."""

    before: int
    after: int
    """A line number in the edited text."""
    shift: int
    """How far the lines from `after` have moved down."""

    def shift_of(self, first: int, last: int) -> int | None:
        """How far these lines have moved. None if the edit affected any of them."""
        return 0 if last < self.before else self.shift if first >= self.after else None

    def then(self, later: "UnchangedLines") -> "UnchangedLines":
        """The lines that neither this edit nor the `later` one affected."""
        after = max(later.after, self.after + later.shift)
        return UnchangedLines(min(self.before, later.before), after, self.shift + later.shift)


def read_changed_blocks(document: Document, earlier: Document) -> UnchangedLines:
    """Like `read_blocks`, but copies the unchanged blocks from `earlier`."""
    lines, old = document.lines, earlier.lines
    shift, shortest = len(lines) - len(old), min(len(lines), len(old))
    same_start = _common_length(lines, old, shortest) if document.has_bom == earlier.has_bom else 0
    same_end = min(_common_length(reversed(lines), reversed(old), shortest), shortest - same_start)
    start = next(
        (at for at in range(same_start - 1, 0, -1) if _starts_top_level_block(earlier, at)), 0
    )
    if document.kinds[start] is LineKind.FRONT_MATTER:
        start = 0
    # A first line is never kept under another number, since a BOM shifts its columns.
    below = range(max(len(old) - same_end, 1, 1 - shift), len(old))
    stop = next((at + shift for at in below if _starts_top_level_block(earlier, at)), len(lines))
    try:
        part = _read_part(document, start, stop + 1)
        if stop < len(lines) and not _starts_top_level_block(part, stop - start):
            # The edit has opened a fence or the like, which changes all below it.
            part, stop = _read_part(document, start, len(lines)), len(lines)
    except PastLimit as limit:
        limit.line += start
        raise
    _copy(earlier, range(start), document, 0)
    _copy(part, range(stop - start), document, start)
    _copy(earlier, range(stop - shift, len(old)), document, shift)
    document.item_at = dict(zip(map(_LINE, document.items), document.items, strict=True))
    document.closer = earlier.closer if stop < len(lines) else part.closer
    end_sections(document)
    return UnchangedLines(start, stop, shift)


def _common_length(one: Iterable[str], other: Iterable[str], at_most: int) -> int:
    return next(compress(count(), map(ne, one, other)), at_most)


def _starts_top_level_block(document: Document, line: int) -> bool:
    """Whether a heading or item starts at the margin, which closes every block above it."""
    text = document.lines[line]
    if line in document.item_at:
        return text[0] not in " \t>"
    return document.kinds[line] is LineKind.HEADING and _ATX.match(text) is not None


def _read_part(document: Document, start: int, stop: int) -> Document:
    has_bom = document.has_bom and start == 0
    lines, kinds = document.lines[start:stop], document.kinds[start:stop]
    part = Document(lines, has_bom, document.line_end, kinds)
    read_blocks(part)
    return part


def _copy(source: Document, lines: range, target: Document, by: int) -> None:
    target.kinds[lines.start + by : lines.stop + by] = source.kinds[lines.start : lines.stop]
    first, stop = (bisect_left(source.headings, at, key=_LINE) for at in (lines.start, lines.stop))
    # Always copied: where a section ends depends on all that follows it.
    for heading in source.headings[first:stop]:
        target.headings.append(_moved(heading, by))
    for fence in source.fences.values():
        if fence.line in lines:
            target.fences[fence.line + by] = _moved(fence, by)
    items = source.items_in(lines.start, lines.stop - 1)
    target.items += _moved_items(items, by) if by else items


def _moved(block: _Block, by: int) -> _Block:
    return replace(block, line=block.line + by, end_line=block.end_line + by)


def _moved_items(items: list[Item], by: int) -> list[Item]:
    copies: dict[int, Item] = {}
    for item in items:
        copy = copies[id(item)] = _moved(item, by)
        copy.text_end += by
        copy.parent = item.parent and copies[id(item.parent)]
        copy.box = item.box and replace(item.box, span=item.box.span.moved(by))
    return list(copies.values())
