"""Splits a `key: value` line, and holds the attributes that were found in a task."""

from dataclasses import dataclass, field
from typing import Any

from planrun.plan.attributes.table import ATTRIBUTES
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document, LineKind
from planrun.plan.model import Diagnostic, Span

_BY_KEY = {name.lower(): name for name in ATTRIBUTES}
_JOINERS = str.maketrans("", "", " _-")
_LINE = late_regex(
    r"(?P<prefix>[ \t]*+(?:[-+*][ \t]++)?)(?P<bold>\*\*|__|\*|_|)"
    r"(?P<key>[A-Za-z]{1,20}+(?:[ _-][A-Za-z]{1,20}+)?)"
    r"(?:(?P<early>(?P=bold))[ \t]*+[:：]|[ \t]*+[:：](?P<late>(?P=bold))?)(?!//)[ \t]*+"
)


@dataclass(slots=True)
class LabelledLine:
    line: int
    prefix: str
    key: str
    """The key as it is written."""
    key_span: Span
    value: str
    value_span: Span
    emphasis: str
    folded_key: str
    name: str | None
    """The attribute that the key spells, if any."""

    @property
    def is_sentence(self) -> bool:
        """Whether the line reads like `Check: the page loads`, which is more likely prose."""
        return self.key[0].isupper() and len(self.value.split(maxsplit=2)) > 2


@dataclass(slots=True)
class AttributeValues:
    """The attributes that were found in one task."""

    values: dict[str, list[Any]] = field(default_factory=dict)
    """Every value of each attribute, in order, as its grammar gives them."""
    spans: dict[str, Span] = field(default_factory=dict)
    lines: dict[str, list[int]] = field(default_factory=dict)
    first: tuple[int, str] | None = None
    """The line of the first attribute at the task's head, and its indentation and bullet."""
    marks_a_plan: bool = False
    """Whether an attribute shows that the file is a plan, and not a README or template."""
    misplaced: list[LabelledLine] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)

    def every(self, name: str) -> list[Any]:
        return self.values.get(name, [])

    def one(self, name: str) -> Any:
        values = self.values.get(name)
        return values[0] if values else None


def read_labelled(document: Document, line: int) -> LabelledLine | None:
    text = document.lines[line]
    found = _LINE.match(text) if ":" in text or "：" in text else None
    if found is None or document.kinds[line] is not LineKind.TEXT:
        return None
    value = text[found.end() :].rstrip()
    if found["bold"] and not found["early"] and not found["late"]:
        value = value.removesuffix(found["bold"]).rstrip()
    folded_key = found["key"].translate(_JOINERS).lower()
    return LabelledLine(
        line,
        found["prefix"],
        found["key"],
        document.span(line, *found.span("key")),
        value,
        document.span(line, found.end(), found.end() + len(value)),
        found["bold"],
        folded_key,
        _BY_KEY.get(folded_key),
    )


def is_task_prose(document: Document, line: int) -> bool:
    """Whether a line is text, and not code or a skip reason, whose words must not count."""
    label = read_labelled(document, line)
    return document.kinds[line] is LineKind.TEXT and not (label and label.name == "skip")


def has_attribute(document: Document, lines: range) -> bool:
    labels = (read_labelled(document, line) for line in lines)
    return any(label and label.name for label in labels)
