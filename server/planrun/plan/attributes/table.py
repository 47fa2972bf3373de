"""What each attribute accepts, and the values that one task has."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, get_args

from planrun.plan.attributes.syntax import NAMES, Labelled
from planrun.plan.durations import parse_duration
from planrun.plan.markdown.inline import leading_code, unescape
from planrun.plan.model import Diagnostic, Role, Span

NO_REASON = "no reason given"

_ASIDE = re.compile(r"$|\.$|[(#–—]|-++ |<!--")
_FIRST_WORD = re.compile(r"""[`*"']*+([A-Za-z]++)(?![\w/-])""")
_ANOTHER_ATTRIBUTE = re.compile(rf"\b(?:{'|'.join(NAMES)})[*_]*+:", re.IGNORECASE)
_NAME = re.compile(r"\w[\w.:/@+\[\]-]*+")


@dataclass(slots=True)
class Attributes:
    values: dict[str, list[Any]] = field(default_factory=dict)
    """Every value of each attribute, in order, as its grammar gives them."""
    spans: dict[str, Span] = field(default_factory=dict)
    lines: dict[str, list[int]] = field(default_factory=dict)
    first: tuple[int, str] | None = None
    """The line of the first attribute at the task's head, and its indentation and bullet."""
    telling: bool = False
    """Whether one of them is too deliberate to be in a README or a template by chance."""
    misplaced: list[Labelled] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)

    def every(self, name: str) -> list[Any]:
        return self.values.get(name, [])

    def one(self, name: str) -> Any:
        values = self.values.get(name)
        return values[0] if values else None


@dataclass(frozen=True, slots=True)
class Grammar:
    read: Callable[[str], object | None]
    """None for a malformed value."""
    expected: str
    """Completes "`key:` takes ..."."""
    choices: tuple[str, ...] = ()


def _commands(value: str) -> list[str] | None:
    commands, rest = leading_code(value)
    well_formed = commands and all(commands) and _ASIDE.match(rest)
    return commands if well_formed and not _ANOTHER_ATTRIBUTE.search(rest) else None


def _command(value: str) -> list[str] | None:
    commands = _commands(value)
    return commands if commands and len(commands) == 1 else None


def _choice(
    choices: tuple[str, ...], synonyms: Mapping[str, str] | None = None, explained: bool = False
) -> Grammar:
    """One word. It may have an aside after it, or, when `explained`, any words."""
    meanings = {choice: choice for choice in choices} | dict(synonyms or {})

    def read(value: str) -> str | None:
        found = _FIRST_WORD.match(value)
        if found is None:
            return None
        rest = value[found.end() :].lstrip("`*\"' ")
        if _ANOTHER_ATTRIBUTE.search(rest) or not (explained or _ASIDE.match(rest)):
            return None
        return meanings.get(found[1].lower())

    quoted = [f"`{choice}`" for choice in choices]
    expected = " or ".join(filter(None, [", ".join(quoted[:-1]), quoted[-1]]))
    return Grammar(read, expected, choices)


def _bare(value: str) -> str:
    return value.partition(" #")[0].strip("`\"' ")


def _name(value: str) -> str | None:
    return _bare(value) if _NAME.fullmatch(_bare(value)) else None


def _timeout(value: str) -> float | str | None:
    return "unlimited" if _bare(value).lower() == "unlimited" else parse_duration(_bare(value))


def _retries(value: str) -> int | str | None:
    word = _bare(value).lower()
    if word == "unlimited":
        return word
    return int(word) if re.fullmatch("[0-9]{1,9}", word) else None


GRAMMARS: Mapping[str, Grammar] = {
    "shell": Grammar(_command, "one command in backticks, or a fenced block right below it"),
    "check": Grammar(_commands, "a command in backticks"),
    "risk": _choice(
        ("low", "med", "high"),
        {"medium": "med", "moderate": "med", "none": "low", "minimal": "low"},
        explained=True,
    ),
    "confirm": _choice(("yes", "after", "no"), {"true": "yes", "before": "yes", "false": "no"}),
    "role": _choice(get_args(Role)),
    "where": _choice(("checkout", "lane")),
    "expect": _choice(("fail", "pass")),
    "skip": Grammar(lambda value: unescape(value) or NO_REASON, "a reason"),
    "agent": Grammar(_name, "an agent's name"),
    "model": Grammar(_name, "a model's name"),
    "timeout": Grammar(_timeout, "a duration such as `90s` or `1h30m`, or `unlimited`"),
    "retries": Grammar(_retries, "a whole number, or `unlimited`"),
}
"""`files` and `dependsOn` are lists, with modules of their own."""
