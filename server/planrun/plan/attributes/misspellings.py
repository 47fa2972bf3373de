"""Telling a misspelt attribute from prose that happens to hold a colon."""

import re

from planrun.plan.attributes.syntax import NAMES, Labelled
from planrun.plan.attributes.table import GRAMMARS
from planrun.plan.model import Diagnostic, Edit, Fix
from planrun.plan.similarity import within_edits

_OTHER_NAMES = {
    "depends": "dependsOn",
    "deps": "dependsOn",
    "confirmation": "confirm",
    "retry": "retries",
}
_PROSE = frozenset(
    [
        "note",
        "notes",
        "goal",
        "run",
        "expected",
        "file",
        "test",
        "tests",
        "why",
        "see",
        "example",
        "todo",
        "mode",
        "models",
        "agents",
        "rule",
        "ship",
        "here",
        "there",
        "output",
        "result",
        "context",
        "create",
        "modify",
    ]
)
_IDS = re.compile(r"\[[^\]]*+\]|(?i:task )?T?\d[\w.]*+(?:, *+(?i:task )?T?\d[\w.]*+)*+")
_HARMLESS_VALUES = ("low", "med", "no", "lane", "pass")


def check_unknown(label: Labelled, at_head: bool) -> Diagnostic | None:
    """A diagnostic if the line looks meant as an attribute; None if it is prose."""
    if label.folded_key in _PROSE or not label.value:
        return None
    if label.emphasis == "_" and label.key == "Depends":
        # Kiro's form, which its recogniser reads. Elsewhere the default order covers it.
        return None
    typed_as_key = label.key[0].islower()
    if name := _meant(label):
        unsafe = _unsafe_to_miss(name, label.value)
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
            f"The attributes are {', '.join(NAMES)}."
        )
        return Diagnostic(label.key_span, "warning", "unknown-attribute", message)
    return None


def _meant(label: Labelled) -> str | None:
    key = label.folded_key
    if key in _OTHER_NAMES:
        near = [_OTHER_NAMES[key]]
    else:
        near = [name for name in NAMES if within_edits(key, name.lower(), 1 + (len(name) > 6))]
    return next((name for name in near if _plausible(name, label)), None)


def _plausible(name: str, label: Labelled) -> bool:
    if name == "dependsOn":
        return bool(_IDS.fullmatch(label.value))
    if name == "files":
        return "/" in label.value or "." in label.value.rstrip(".")
    if name == "skip":
        return label.key.islower()
    if name == "risk" and label.is_sentence:
        return False
    if name == "shell" and label.key.islower():
        return True
    return GRAMMARS[name].read(label.value) is not None


def _unsafe_to_miss(name: str, value: str) -> bool:
    """Whether running without it could skip a gate or a check, or run the wrong thing."""
    if name in ("confirm", "risk", "where"):
        return GRAMMARS[name].read(value) not in _HARMLESS_VALUES
    if name == "role":
        return GRAMMARS[name].read(value) == "human"
    return name in ("shell", "check", "dependsOn", "skip")
