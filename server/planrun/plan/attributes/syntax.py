"""The shape of a `key: value` line, whatever the key."""

import re
from dataclasses import dataclass

from planrun.plan.markdown.document import Document, LineKind
from planrun.plan.model import Span

NAMES = (
    "shell", "check", "dependsOn", "files", "risk", "confirm", "role", "where", "expect", "skip",
    "agent", "model", "timeout", "retries",
)  # fmt: skip
ANYWHERE = frozenset(["dependsOn", "files", "risk", "confirm"])
"""These count wherever they stand in a task; the others only at its head."""

REPEATABLE = ANYWHERE | {"check", "skip"}

_BY_KEY = {name.lower(): name for name in NAMES}
_JOINERS = str.maketrans("", "", " _-")
_LINE = re.compile(
    r"(?P<prefix>[ \t]*+(?:[-+*][ \t]++)?)(?P<bold>\*\*|__|\*|_|)"
    r"(?P<key>[A-Za-z]{1,20}+(?:[ _-][A-Za-z]{1,20}+)?)"
    r"(?:(?P<early>(?P=bold))[ \t]*+[:：]|[ \t]*+[:：](?P<late>(?P=bold))?)(?!//)[ \t]*+"
)


@dataclass(slots=True)
class Labelled:
    line: int
    prefix: str
    key: str
    """As written."""
    key_span: Span
    value: str
    value_span: Span
    emphasis: str
    folded_key: str
    name: str | None
    """The attribute that the key spells, if any."""

    @property
    def is_sentence(self) -> bool:
        """Whether it reads like `Check: the page loads`, which is more likely prose."""
        return self.key[0].isupper() and len(self.value.split(maxsplit=2)) > 2


def read_labelled(document: Document, line: int) -> Labelled | None:
    text = document.lines[line]
    found = _LINE.match(text) if ":" in text or "：" in text else None
    if found is None or document.kinds[line] is not LineKind.TEXT:
        return None
    value = text[found.end() :].rstrip()
    if found["bold"] and not found["early"] and not found["late"]:
        value = value.removesuffix(found["bold"]).rstrip()
    folded_key = found["key"].translate(_JOINERS).lower()
    return Labelled(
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


def speaks_of_the_work(document: Document, line: int) -> bool:
    """Not code, nor a skip reason: "depends on T012" in one must not change the plan."""
    label = read_labelled(document, line)
    return document.kinds[line] is LineKind.TEXT and not (label and label.name == "skip")


def has_attribute(document: Document, lines: range) -> bool:
    labels = (read_labelled(document, line) for line in lines)
    return any(label and label.name for label in labels)
