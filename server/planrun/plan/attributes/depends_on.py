"""The value of `dependsOn:`, as a list of what was written."""

import re

from msgspec import Struct

from planrun.plan.attributes.syntax import LabelledLine
from planrun.plan.late_regex import late_regex
from planrun.plan.model import Span

_NONE = late_regex(r"\W*+(?:none|nothing|n/a)\b|[-–—]$", re.IGNORECASE)
_REFERENCE = late_regex(r"(?i:(?:tasks?|steps?|phases?) ++)?#?(\w++(?>(?:[.-]\w++)*))")
_BRACKETED = late_regex(r"`?\[([^\[\]]*+)\]`?(?: *+[(#–—.].*| ++- .*)?")


class Reference(Struct, frozen=True):
    text: str
    span: Span
    through: str | None = None
    """The last id of a range."""


class References(Struct, frozen=True):
    items: tuple[Reference, ...]
    loose: bool = False
    """Written as prose (`Depends on: ...`), so its words need not all be tasks."""


def read_references(label: LabelledLine) -> References | None:
    """The ids that a `dependsOn:` line names. None if the value is malformed."""
    value = label.value
    if _NONE.match(value):
        return References(())
    bracketed = _BRACKETED.fullmatch(value)
    loose = " " in label.key and not bracketed
    if not bracketed and not loose and (not value or "[" in value or "]" in value):
        return None
    line, column = label.line, label.value_span.column
    start, end = bracketed.span(1) if bracketed else (0, len(value))
    items = tuple(
        Reference(found[1], Span(line, column + found.start(1), line, column + found.end(1)))
        for found in _REFERENCE.finditer(value, start, end)
        if found[1].lower() != "and"
    )
    return References(items, loose) if items or bracketed else None
