"""CommonMark's block structure, from pyromark's events."""

import re
from bisect import bisect_right
from itertools import accumulate
from typing import Any

import pyromark

from planrun.plan.late_regex import late_regex
from planrun.plan.limits import MAX_NESTING, PastLimit
from planrun.plan.markdown.checkboxes import read_item_text
from planrun.plan.markdown.document import Document, Fence, Heading, Item, LineKind

# Only blocks matter here. Masking all but ASCII makes byte offsets equal to character offsets and
# keeps lone surrogates from the parser; masking link syntax keeps `[x]: y` from vanishing.
_MASKED = late_regex(r"[^\n -~]|[\[\]&\\]")
_MARKER = late_regex(r"[ \t>]*+([-+*]|[0-9]{1,9}[.)])[ \t]*+")
_FENCE = late_regex(r"(`{3,}+|~{3,}+)(.*)")
_ATX = late_regex(r"[ \t]*+#{1,6}(?:[ \t]++|$)")
_LABELLED = late_regex(r"[A-Za-z _*-]++[:：]")
_HTML_OPENER = late_regex(r"\s*+<(?:(pre|script|style|textarea)(?![^\s>])|(!--|\?|!(?=[a-z])))")
_HTML_CLOSERS = {"!--": "-->", "?": "?>", "!": ">"}


def read_blocks(document: Document) -> None:
    """Fills in the headings, items, fences and line kinds. Front matter must be marked first."""
    _BlockReader(document).read()
    end_sections(document)
    for item in document.items:
        read_item_text(document, item)


class _BlockReader:
    def __init__(self, document: Document) -> None:
        self.document = document
        lines = [
            "" if kind is LineKind.FRONT_MATTER else line.expandtabs(4)
            for line, kind in zip(document.lines, document.kinds, strict=True)
        ]
        for *inner, _ in document.nested.values():
            for at in inner:
                lines[at] = re.sub("[`~]", "%", lines[at])
        self.source = _MASKED.sub("%", "\n".join(lines) + "\n")
        self.starts = list(accumulate((len(line) + 1 for line in lines[:-1]), initial=0))
        self.open_items: list[Item] = []
        self.quotes = 0

    def read(self) -> None:
        event: Any
        for event, extent in pyromark.events_with_range(self.source):
            if event == "Rule":
                self.document.kinds[self._line(extent["start"])] = LineKind.RULE
            elif isinstance(event, str):
                continue
            elif tag := event.get("Start"):
                self._start(tag, extent["start"], extent["end"])
            elif tag := event.get("End"):
                if tag == "Item":
                    self.open_items.pop()
                elif "BlockQuote" in tag:
                    self.quotes -= 1

    def _line(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def _start(self, tag: Any, start: int, end: int) -> None:
        first, last = self._line(start), self._line(max(start, end - 1))
        # A block's range can run on into the indentation of the line after it.
        if last > first and self.source[end - 1] != "\n":
            last -= not self.source[self.starts[last] : end].strip(" >")
        if tag == "Item":
            self._item(first, last)
        elif tag == "HtmlBlock":
            self._html(first, last)
        elif "BlockQuote" in tag:
            self.quotes += 1
        elif "Heading" in tag:
            self._heading(first, last, int(tag["Heading"]["level"][1]))
        elif "CodeBlock" in tag:
            self._mark(first, last, LineKind.CODE)
            if tag["CodeBlock"] != "Indented":
                self._fence(first, last, start - self.starts[first])
        if len(self.open_items) > MAX_NESTING or self.quotes > MAX_NESTING:
            message = f"This is nested past the limit of {MAX_NESTING} levels. Flatten it."
            raise PastLimit("nested-too-deep", message, first)

    def _mark(self, first: int, last: int, kind: LineKind) -> None:
        self.document.kinds[first : last + 1] = [kind] * (last + 1 - first)

    def _runs_to_end(self, last: int) -> bool:
        """Whether an unclosed block would take in a heading that is added at the end."""
        return not self.open_items and not self.quotes and last == len(self.starts) - 1

    def _item(self, first: int, last: int) -> None:
        document = self.document
        parent = self.open_items[-1] if self.open_items else None
        start = parent.column if parent and parent.line == first else 0
        found = _MARKER.match(document.lines[first], start)
        marker, column = (found[1], found.end()) if found else ("-", start)
        item = Item(first, last, marker, column, parent, self.quotes > 0)
        self.open_items.append(item)
        document.items.append(item)
        document.item_at[first] = item

    def _heading(self, first: int, last: int, level: int) -> None:
        if self.quotes:
            return
        lines = self.document.lines[first : last + 1]
        if opening := _ATX.match(lines[0]):
            text = lines[0][opening.end() :].rstrip()
            if (bare := text.rstrip("#")).endswith((" ", "\t")):
                text = bare.rstrip()
        elif self.open_items or first == last:
            self.document.kinds[last] = LineKind.RULE if last > first else LineKind.TEXT
            return
        elif level == 2 and any(_LABELLED.match(line) for line in lines):
            # `risk: high` above a `---` is a heading to CommonMark, and a lost gate to its author.
            self.document.kinds[last] = LineKind.RULE
            return
        else:
            text = " ".join(line.strip() for line in lines[:-1])
        self._mark(first, last, LineKind.HEADING)
        self.document.headings.append(Heading(first, last, level, text, last))

    def _fence(self, first: int, last: int, column: int) -> None:
        lines = self.document.lines
        opening = _FENCE.search(lines[first])
        if opening is None:
            return
        marker = opening[1]
        ending = lines[last].expandtabs(4)
        run = ending.lstrip(" >" if self.quotes else " ")
        deepest = column + 3 if self.open_items or self.quotes else 3
        closed = (
            last > first
            and run.startswith(marker)
            and not run.rstrip(" ").strip(marker[0])
            and len(ending) - len(run) <= deepest
        )
        fence = Fence(first, last, opening.start(), marker, opening[2].strip(), closed)
        self.document.fences[first] = fence
        if not closed and self._runs_to_end(last):
            self.document.closer = marker

    def _html(self, first: int, last: int) -> None:
        self._mark(first, last, LineKind.HTML)
        lines = self.document.lines
        opening = _HTML_OPENER.match(lines[first].lower())
        if opening and self._runs_to_end(last):
            closer = f"</{opening[1]}>" if opening[1] else _HTML_CLOSERS[opening[2]]
            if closer not in lines[last]:
                self.document.closer = closer


def end_sections(document: Document) -> None:
    unended: list[Heading] = []
    for heading in document.headings:
        heading.section_end = len(document.lines) - 1
        while unended and unended[-1].level >= heading.level:
            unended.pop().section_end = heading.line - 1
        heading.parent = unended[-1] if unended else None
        unended.append(heading)
