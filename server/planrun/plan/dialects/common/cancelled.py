"""Recognises work that its author has cancelled: struck through, or marked in words."""

import re

from planrun.plan.markdown.checkboxes import inside
from planrun.plan.markdown.document import Document, Item
from planrun.plan.model import Edit, Span

_WORDS = (
    r"cancell?ed|dropped|skipped|deferred|won['’]?t[ -]?(?:do|fix)|obsolete|superseded|abandoned"
    r"|not needed|no longer needed"
)
_REASON = rf"{_WORDS}|n/a|removed|moved|done|skip|not |no longer|already|duplicate|out of scope"
# `~~Use Redis~~ Use SQLite` is a correction, and still work.
_STRUCK = re.compile(
    rf"(?:[^\w~]*+[\d.]*+[^\w~]*+|\W*+[^\W\d]{{1,12}}[ -]?\d[\w.]*+[^\w~]*+)"
    r"(?P<open>~~)(?=[^\s~]).{1,2000}?(?P<close>~~)[*_]*+"
    rf"(?=\s*+(?:$|[(\[❌.;,]|[-–—:]++\s)|\W*+(?:{_REASON}))",
    re.IGNORECASE,
)
_IN_WORDS = re.compile(
    rf"(?<![\s*_])\s*+[*_]*+[(\[](?:{_WORDS})(?:\s*+[:;–—-][^()\[\]]*+)?[)\]][*_]*+(?=\s*+$)"
    rf"|(?<!\s)\s++[-–—]++\s++[*_]*+(?:{_WORDS})[*_.]*+(?=\s*+$)"
    rf"|\[(?:{_WORDS})\]\s++|(?<!\s)\s*+❌ ?\d{{4}}-\d\d-\d\d",
    re.IGNORECASE,
)
_OPENS_WITH = re.compile(r"(?:CANCELL?ED|DROPPED|SKIPPED|DEFERRED|WONTFIX)[*_]*+:[*_]*+\s++")
_MAY_BE = re.compile(rf"~~|❌|{_WORDS}", re.IGNORECASE)


def cancellation(document: Document, line: int, start: int, end: int | None = None) -> list[Edit]:
    """If this title is cancelled: the edits that take that back."""
    text = document.lines[line][:end]
    if not _MAY_BE.search(text, start):
        return []
    spans = [found.span() for found in _IN_WORDS.finditer(text, start)]
    if opening := _OPENS_WITH.match(text, len(text) - len(text[start:].lstrip("*_"))):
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


def without_cancellation(title: str) -> str:
    return _OPENS_WITH.sub("", _IN_WORDS.sub("", title.replace("~~", ""))).strip()
