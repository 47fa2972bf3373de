"""Recognises work that its author has cancelled: struck through, or marked in words."""

import re
from collections.abc import Sequence

from planrun.plan.dialects.common.statuses import CANCELLED
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.checkboxes import inside
from planrun.plan.markdown.document import Document, Item
from planrun.plan.model import Edit, Span

_REASON = rf"{CANCELLED}|n/a|removed|moved|done|skip|not |no longer|already|duplicate|out of scope"
# `~~Use Redis~~ Use SQLite` is a correction, and still work.
_STRUCK = late_regex(
    rf"(?:[^\w~]*+[\d.]*+[^\w~]*+|\W*+[^\W\d]{{1,12}}[ -]?\d[\w.]*+[^\w~]*+)"
    r"(?P<open>~~)(?=[^\s~]).{1,2000}?(?P<close>~~)[*_]*+"
    rf"(?=\s*+(?:$|[(\[❌.;,]|[-–—:]++\s)(?!\W*+use\b|.*\binstead\b)|\W*+(?:{_REASON}))",
    re.IGNORECASE,
)
_IN_WORDS = late_regex(
    rf"(?<![\s*_])\s*+[*_]*+[(\[](?:{CANCELLED})(?:\s*+[:;–—-][^()\[\]]*+)?[)\]][*_]*+(?=\s*+$)"
    rf"|(?<!\s)\s++[-–—]++\s++[*_]*+(?:{CANCELLED})[*_.]*+(?=\s*+$)"
    rf"|(?<!\s)\s*+❌ ?\d{{4}}-\d\d-\d\d",
    re.IGNORECASE,
)
_OPENS_WITH = late_regex(
    rf"(?:(?:CANCELL?ED|DROPPED|SKIPPED|DEFERRED|WONTFIX)[*_]*+:|\[(?i:{CANCELLED})\])[*_]*+\s++"
)
_LABEL = late_regex(r"[*_]*+(?:(?:[^\W\d]{1,12} ?)?\d[\w.]*+:? )?")
_MAY_BE = late_regex(rf"~~|❌|{CANCELLED}", re.IGNORECASE)


def cancellation(document: Document, line: int, start: int, end: int | None = None) -> list[Edit]:
    """If this title is cancelled: the edits that take that back."""
    text = document.lines[line][:end]
    if not _MAY_BE.search(text, start):
        return []
    spans = [found.span() for found in _IN_WORDS.finditer(text, start)]
    label = _LABEL.match(text, start)
    if opening := _OPENS_WITH.match(text, label.end() if label else start):
        spans.append(opening.span())
    if struck := _STRUCK.match(text, start):
        marks = [struck.span("open"), struck.span("close")]
        spans += [mark for mark in marks if not any(a <= mark[0] < b for a, b in spans)]
    return [Edit(document.span(line, *span), "") for span in sorted(spans)]


def item_cancellation(document: Document, item: Item) -> list[Edit]:
    """As `cancellation`. A ticked item is done, however it is written."""
    if (item.box and item.box.ticked) or not _MAY_BE.search(item.text):
        return []
    line = document.lines[item.line]
    start = item.column + (len(item.mark) + 2 + item.starred if item.box else 0)
    edits = cancellation(document, item.line, len(line) - len(line[start:].lstrip()))
    if not edits and item.text_end > item.line and _STRUCK.match(item.text):
        edits = [Edit(span, "") for span in _tildes(document, item)[:2]]
    return (
        [Edit(inside(item.box), " "), *edits] if edits and item.box and item.mark == "-" else edits
    )


def _tildes(document: Document, item: Item) -> list[Span]:
    lines = range(item.line, item.text_end + 1)
    return [
        document.span(at, *m.span()) for at in lines for m in re.finditer("~~", document.lines[at])
    ]


def is_cancelled(document: Document, item: Item) -> bool:
    """Whether an item, or one that it lies in, is cancelled."""
    return any(item_cancellation(document, each) for each in (item, *item.ancestors()))


def reason_of(document: Document, edits: Sequence[Edit]) -> str:
    """Why a task with these edits is skipped."""
    said = "".join(document.lines[e.span.line][e.span.column : e.span.end_column] for e in edits)
    return next((word for word in ("blocked", "on hold") if word in said.lower()), "cancelled")


def without_cancellation(title: str) -> str:
    return _OPENS_WITH.sub("", _IN_WORDS.sub("", title.replace("~~", "")), 1).strip()
