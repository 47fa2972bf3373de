"""Lines that look like an open box to their author, but are none to Markdown."""

import re
from collections.abc import Iterator

from planrun.plan.markdown.document import Document, LineKind
from planrun.plan.model import Diagnostic, Edit, Fix

_UNSEEN = r"(?:[\u200b-\u200f\u2060\ufeff]|\x1b\[[\d;]*+m)*+"
_NEAR_BOX = re.compile(
    rf"[ \t]*+(?P<written>{_UNSEEN}(?:(?P<marker>[-+*•–—]|[0-9]{{1,9}}[.)])[ \t]*+{_UNSEEN})?"
    r"(?:\[[ \t]++\]|［[ \u3000]*+］|☐)|[-+*]\[\])[ \t]++\S"
)


def near_boxes(document: Document) -> Iterator[Diagnostic]:
    fenced = {line for fence in document.fences.values() for line in fence.body}
    boxed = {item.line for item in document.items if item.box}
    in_comment = False
    for at, line in enumerate(document.lines):
        if at in boxed or not ("[" in line or "--" in line or "［" in line or "☐" in line):
            continue
        kind = document.kinds[at]
        if kind is LineKind.HTML and ("<!--" in line or "-->" in line):
            in_comment = line.rfind("<!--") > line.rfind("-->")
        if at in fenced or kind is LineKind.FRONT_MATTER:
            continue
        found = _NEAR_BOX.match(line)
        if found is None or (in_comment and kind is LineKind.HTML):
            continue
        span = document.span(at, *found.span("written"))
        marker = found["marker"] or "-"
        proper = f"{'-' if marker in '•–—' else marker} [ ]"
        fixes: tuple[Fix, ...] = ()
        if kind is LineKind.HTML:
            advice = "It is part of the HTML above it: put a blank line between them."
        elif kind is LineKind.CODE:
            advice = "Its indentation makes it code: indent it less, or fence it if it is code."
        elif found["written"] == proper:
            advice = "It continues the text above it: indent it less, or add a blank line."
        else:
            is_plain = found["written"].expandtabs().isprintable()
            advice = f"Write `{proper}`{'' if is_plain else ', without the invisible characters'}."
            fixes = (Fix("Make it a box", (Edit(span, proper),)),)
        message = f"This is not read as a box, so it is not run or ticked. {advice}"
        yield Diagnostic(span, "warning", "not-a-box", message, fixes)
