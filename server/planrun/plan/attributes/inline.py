"""Attributes in parentheses, `(confirm: yes)`, for tasks that have no room for a line of them."""

import re

from planrun.plan.attributes.syntax import AttributeValues
from planrun.plan.attributes.table import ATTRIBUTES
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document
from planrun.plan.model import Diagnostic, Edit

_NAMES = "|".join(name for name in ATTRIBUTES if name not in ("dependsOn", "files"))
_INLINE = late_regex(rf" \(({_NAMES}): ((?>(?:`[^`]*+`|\\.|[^()\\`])*))\)")
_CODE_OR_ACTIVE = late_regex(r"`[^`]*+`|\\.|([()])")


def as_inline(attribute: str) -> str:
    """`key: value` in the form that `read_inline` reads. A `|` would end a table's cell."""
    text = _CODE_OR_ACTIVE.sub(lambda found: f"\\{found[1]}" if found[1] else found[0], attribute)
    return " ({})".format(re.sub(r"(?<!\\)\|", r"\\|", text))


def without_inline(text: str, only: str | None = None) -> str:
    """The text without its attributes, or without the one that is named."""
    return _INLINE.sub(lambda found: "" if only in (None, found[1]) else found[0], text)


def read_inline(document: Document, line: int) -> tuple[AttributeValues, list[Edit]]:
    """The attributes on a line, and the edits that take its `skip` out."""
    values, unskip = AttributeValues(), []
    for found in _INLINE.finditer(document.lines[line]):
        name, grammar = found[1], ATTRIBUTES[found[1]].grammar
        span = values.spans[name] = document.span(line, *found.span(2))
        value = grammar.read(found[2].replace("\\|", "|") if grammar.is_command else found[2])
        if value is None:
            message = f"`{name}:` takes {grammar.expected}."
            values.diagnostics.append(Diagnostic(span, "error", "bad-attribute", message))
            continue
        values.values.setdefault(name, []).extend(value if isinstance(value, list) else [value])
        if name == "skip":
            unskip.append(Edit(document.span(line, *found.span()), ""))
    return values, unskip
