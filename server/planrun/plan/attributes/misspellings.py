"""Tells a misspelt attribute from prose that happens to hold a colon."""

from planrun.plan.attributes.syntax import LabelledLine
from planrun.plan.attributes.table import ATTRIBUTES, Attribute
from planrun.plan.model import Diagnostic, Edit, Fix
from planrun.plan.similarity import within_edits

_PROSE = frozenset([
    "note", "notes", "goal", "run", "expected", "file", "test", "tests", "why", "see", "example",
    "todo", "mode", "models", "agents", "rule", "ship", "here", "there", "output", "result",
    "context", "create", "modify",
])  # fmt: skip


def check_unknown(label: LabelledLine, at_head: bool) -> Diagnostic | None:
    """A diagnostic if the line looks meant as an attribute; None if it is prose."""
    if label.folded_key in _PROSE or not label.value:
        return None
    if label.emphasis == "_" and label.key == "Depends":
        # Kiro's form, which its recogniser reads. Elsewhere the default order covers it.
        return None
    typed_as_key = label.key[0].islower()
    if row := _meant(label):
        name = row.name
        unsafe = row.harmless is not None and row.grammar.read(label.value) not in row.harmless
        if unsafe or at_head or typed_as_key:
            return Diagnostic(
                label.key_span,
                "error" if unsafe else "warning",
                "unknown-attribute",
                f"`{label.key}:` is not an attribute, so it has no effect. Did you mean `{name}:`?",
                (Fix(f"Change to `{name}`", (Edit(label.key_span, name),)),),
            )
    one_value = " " not in label.value or label.value[0] + label.value[-1] in ("``", "[]")
    if at_head and typed_as_key and " " not in label.key and one_value:
        message = (
            f"`{label.key}:` is not an attribute, so it is read as prose. "
            f"The attributes are {', '.join(ATTRIBUTES)}."
        )
        return Diagnostic(label.key_span, "warning", "unknown-attribute", message)
    return None


def _meant(label: LabelledLine) -> Attribute | None:
    key, rows = label.folded_key, ATTRIBUTES.values()
    near = [row for row in rows if key in row.aliases] or [
        row for row in rows if within_edits(key, row.name.lower(), 1 + (len(row.name) > 6))
    ]
    return next((row for row in near if _plausible(row, label)), None)


def _plausible(row: Attribute, label: LabelledLine) -> bool:
    if row.name == "skip":
        return label.key.islower()
    if row.name == "risk" and label.is_sentence:
        return False
    if row.name == "shell" and label.key.islower():
        return True
    return row.grammar.read(label.value) is not None
