"""Every task attribute, as one row of `ATTRIBUTES`.

Parsing, diagnostics, completion and mid-run edits all read the rows. To add an attribute, add its
row, its `TaskSpec` field, the code that uses the field, and its line in docs/plans.md.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import NamedTuple, get_args

from planrun.plan.durations import parse_duration
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.inline import leading_code, unescape
from planrun.plan.model import Role, TaskSpec

NO_REASON = "no reason given"

_ASIDE = late_regex(r"$|\.$|[(#–—]|-++ |<!--")
_FIRST_WORD = late_regex(r"""[`*"']*+([A-Za-z]++)(?![\w/-])""")
_NAME = late_regex(r"\w[\w.:/@+\[\]-]*+")
_IDS = late_regex(r"\[[^\]]*+\]|(?i:task )?T?\d[\w.]*+(?>(?:, *+(?i:task )?T?\d[\w.]*+)*)")


class Grammar(NamedTuple):
    """The values that an attribute accepts."""

    read: Callable[[str], object | None]
    """Parses a value. Returns None if it is malformed."""
    expected: str
    """Completes "`key:` takes ..."."""
    samples: tuple[str, ...] = ()
    """Values that completion offers."""
    is_choice: bool = False
    """Whether `samples` are all the values, so that a quick fix can offer the nearest."""
    is_command: bool = False
    enclosed: str = ""
    """The two characters that completion puts around a value."""


@dataclass(frozen=True, slots=True)
class Attribute:
    name: str
    help: str
    grammar: Grammar
    _: KW_ONLY
    spec_field: str | None = None
    """The `TaskSpec` field that takes the value as it is. None if tasks/build.py derives one."""
    anywhere: bool = False
    """Whether it counts anywhere in a task, and not only at the task's head."""
    repeats: bool = False
    yaml_name: str | None = None
    """Its key in a Cursor todo, where that differs."""
    aliases: tuple[str, ...] = ()
    """Other words that people write for it. They are reported as misspellings."""
    harmless: tuple[str, ...] | None = None
    """The values that are safe to lose to a misspelt key; any other is an error. None: all are."""
    meanings: Mapping[str, str] = field(default_factory=dict)
    """Help for single values."""
    needs_adoption: Callable[[TaskSpec], object] | None = None
    """Picks the part of a spec that a mid-run edit changes only once the user adopts it."""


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
    """One of `choices`, followed by an optional aside or, if `explained`, by any words."""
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
    return Grammar(read, expected, choices, is_choice=True)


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


def _looks_like_paths(value: str) -> str | None:
    return value if "/" in value or "." in value.rstrip(".") else None


_ROWS = (
    Attribute(
        "shell",
        "A command that runs instead of an agent",
        Grammar(
            _command,
            "one command in backticks, or a fenced block right below it",
            is_command=True,
            enclosed="``",
        ),
        spec_field="shell",
        harmless=(),
        needs_adoption=lambda spec: spec.shell,
    ),
    Attribute(
        "check",
        "A command that must exit 0 for the task to be accepted",
        Grammar(_commands, "a command in backticks", is_command=True, enclosed="``"),
        spec_field="checks",
        repeats=True,
        harmless=(),
        needs_adoption=lambda spec: spec.checks,
    ),
    # The next two grammars only recognise a value. depends_on.py and files.py split it up.
    Attribute(
        "dependsOn",
        "What must finish first; [] for nothing",
        Grammar(
            _IDS.fullmatch, "ids on its own line, as in `[1, 2]`, or `[]` for none", enclosed="[]"
        ),
        anywhere=True,
        repeats=True,
        yaml_name="dependencies",
        aliases=("depends", "deps"),
        harmless=(),
    ),
    Attribute(
        "files",
        "Paths or globs that the task owns",
        Grammar(_looks_like_paths, "paths or globs"),
        anywhere=True,
        repeats=True,
    ),
    Attribute(
        "risk",
        "A high risk asks before the task",
        _choice(
            ("low", "med", "high"),
            {"medium": "med", "moderate": "med", "none": "low", "minimal": "low"},
            explained=True,
        ),
        anywhere=True,
        repeats=True,
        harmless=("low", "med"),
        meanings={"high": "Asks before the task"},
        needs_adoption=lambda spec: spec.gate_before,
    ),
    Attribute(
        "confirm",
        "Asks before the task, or about its changes",
        _choice(("yes", "after", "no"), {"true": "yes", "before": "yes", "false": "no"}),
        anywhere=True,
        repeats=True,
        aliases=("confirmation",),
        harmless=("no",),
        meanings={
            "yes": "Asks before the task",
            "after": "Asks about its changes, once they are checked",
        },
        needs_adoption=lambda spec: (spec.gate_before, spec.gate_after),
    ),
    Attribute(
        "role",
        "Who does it",
        _choice(get_args(Role)),
        harmless=tuple(role for role in get_args(Role) if role != "human"),
        meanings={"human": "You do it, then approve"},
        needs_adoption=lambda spec: spec.role == "human",
    ),
    Attribute(
        "where",
        "In a worktree, or in your checkout",
        _choice(("checkout", "lane")),
        harmless=("lane",),
        meanings={
            "checkout": "Lands the work so far, then runs in your checkout",
            "lane": "Runs in a worktree of its own",
        },
        needs_adoption=lambda spec: spec.in_checkout,
    ),
    Attribute(
        "expect",
        "Whether the plan's checks may fail after it",
        _choice(("fail", "pass")),
        meanings={"fail": "Test-first: the plan's checks may fail after it"},
        needs_adoption=lambda spec: spec.expect_fail,
    ),
    Attribute(
        "skip",
        "Why the task is not run",
        Grammar(lambda value: unescape(value) or NO_REASON, "a reason"),
        repeats=True,
        harmless=(),
    ),
    Attribute(
        "agent", "The agent for this task", Grammar(_name, "an agent's name"), spec_field="agent"
    ),
    Attribute(
        "model", "The model for this task", Grammar(_name, "a model's name"), spec_field="model"
    ),
    Attribute(
        "timeout",
        "How long one attempt may take",
        Grammar(
            _timeout,
            "a duration such as `90s` or `1h30m`, or `unlimited`",
            ("90s", "10m", "1h", "unlimited"),
        ),
        spec_field="timeout_s",
    ),
    Attribute(
        "retries",
        "How many further attempts it gets",
        Grammar(_retries, "a whole number, or `unlimited`", ("0", "1", "3", "unlimited")),
        spec_field="retries",
        aliases=("retry",),
    ),
)
ATTRIBUTES: Mapping[str, Attribute] = {row.name: row for row in _ROWS}

_STATUS = Attribute(
    "status",
    "Whether it is done",
    Grammar(_name, "a status", ("pending", "in_progress", "completed", "cancelled")),
)
TODO_KEYS: Mapping[str, Attribute] = {row.yaml_name or row.name: row for row in (_STATUS, *_ROWS)}
"""The keys that completion offers in a Cursor todo, whose `status` stands for a box."""

_ANOTHER_ATTRIBUTE = late_regex(rf"\b(?:{'|'.join(ATTRIBUTES)})[*_]*+:", re.IGNORECASE)


def values_needing_adoption(spec: TaskSpec) -> tuple[object, ...]:
    """What a task runs, checks and asks. An edit that changes any of it waits for the user."""
    return tuple(row.needs_adoption(spec) for row in _ROWS if row.needs_adoption)
