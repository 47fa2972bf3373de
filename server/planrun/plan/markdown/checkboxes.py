"""Reads a list item's checkbox and opening words. It accepts more marks than GFM does."""

from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document, Item, LineKind
from planrun.plan.model import Box, Diagnostic, Edit, Fix, Span

_TICKED = frozenset("xX✅✔✓☑")
_OPEN = frozenset(["", "-", "~", "/"])
# `[P]` is spec-kit's legend and `[1]` a citation. With no space after it, only a plain box counts.
_BOX = late_regex(
    r"\[(?P<mark> ?[^\]\[\dPp]?\ufe0f? ?)\](?P<star>\*?)(?=\s|$)|\[(?P<tight>[ xX])\](?![(\[:])"
)
_LABELLED = late_regex(r"[ \t]*+[*_]*+[A-Za-z][\w-]*+(?: [A-Za-z]++)?[*_]*+ *+[:：](?!//)")

BOX_LINE = late_regex(r"[ \t]*+(?:[-+*]|\d{1,9}[.)])[ \t]++\[[ xX]\]")
"""Matches a line that would have a checkbox if it stood outside code."""


def read_item_text(document: Document, item: Item) -> None:
    item.text_end = item.line
    if document.kinds[item.line] is not LineKind.TEXT or document.item_at[item.line] is not item:
        return
    line = document.lines[item.line]
    found = _BOX.match(line, item.column)
    parts = [line[found.end() if found else item.column :]]
    while _wraps_onto(document, item, item.text_end + 1):
        item.text_end += 1
        parts.append(document.lines[item.text_end].lstrip(" \t>"))
    item.text = " ".join(part.strip() for part in parts).strip()
    if found:
        item.mark = found["tight"] or found["mark"]
        item.starred = bool(found["star"])
        span = document.span(item.line, item.column, item.column + len(item.mark) + 2)
        item.box = Box(span, _bare(item.mark) in _TICKED, item.text)


def _wraps_onto(document: Document, item: Item, line: int) -> bool:
    return (
        line <= item.end_line
        and document.kinds[line] is LineKind.TEXT
        and line not in document.item_at
        and not _LABELLED.match(document.lines[line])
        and (item.quoted or not document.lines[line].lstrip().startswith(">"))
    )


def _bare(mark: str) -> str:
    return mark.strip(" \t\u3000\ufe0f")


def inside(box: Box) -> Span:
    """The span between a box's brackets, or of a status's word."""
    if box.is_status:
        return box.span
    return Span(box.span.line, box.span.column + 1, box.span.line, box.span.end_column - 1)


def unknown_marks(document: Document) -> list[Diagnostic]:
    return [
        Diagnostic(
            item.box.span,
            "warning",
            "unknown-mark",
            f"`[{item.mark}]` is read as an open box. Write `[x]` if it is done, or `[ ]` if not.",
            (
                Fix("Make the box open", (Edit(inside(item.box), " "),)),
                Fix("Tick the box", (Edit(inside(item.box), "x"),)),
            ),
        )
        for item in document.items
        if item.mark != " " and item.box and not item.box.ticked and _bare(item.mark) not in _OPEN
    ]
