"""Completion items for a plan, and the names in its outline."""

from pathlib import Path
from typing import NamedTuple

from planrun.config.problems import SettingsError
from planrun.plan.attributes.table import ATTRIBUTES, TODO_KEYS
from planrun.plan.ide.completion import Expected
from planrun.plan.model import Plan
from planrun.plan.tasks.fingerprint import slug
from planrun.service.plans.lint import settings_for
from planrun.service.text import one_line
from planrun.workers.agents.profiles import PROFILES

_ROWS = {**ATTRIBUTES, **TODO_KEYS}


class Offer(NamedTuple):
    label: str
    detail: str
    before_cursor: str
    after_cursor: str = ""


def offers(path: Path, expected: Expected) -> list[Offer]:
    plan = expected.plan
    if expected.what == "key":
        return [_key(name, expected.in_yaml) for name in expected.words]
    if expected.what == "id":
        titles = {group.id: group.title for group in plan.groups}
        titles |= {task.id: task.spec.title for task in plan.tasks}
        return [Offer(one_line(name), one_line(titles[name]), name) for name in expected.words]
    [key] = expected.words
    meanings, values = _ROWS[key].meanings, _values(plan, path, key)
    return [Offer(one_line(value), meanings.get(value, ""), value) for value in values]


def _key(name: str, in_yaml: bool) -> Offer:
    row = _ROWS[name]
    # In YAML a command is a plain string.
    marks = "" if in_yaml and row.grammar.is_command else row.grammar.enclosed
    return Offer(name, row.help, f"{name}: {marks[:1]}", marks[1:])


def _values(plan: Plan, path: Path, key: str) -> tuple[str, ...]:
    if key != "agent":
        return _ROWS[key].grammar.samples
    try:
        return tuple(dict.fromkeys([*settings_for(plan, path).agents, *PROFILES]))
    except SettingsError:
        return tuple(PROFILES)


def outline_name(name: str, title: str) -> str:
    """A task's name in the outline, never empty. The id is left out if it repeats the title."""
    made_from_it = name[0].islower() and slug(title).startswith(name.casefold())
    opens_it = title.startswith(name) and not title[len(name) :][:1].isalnum()
    repeats = made_from_it or opens_it or title.startswith(f"Task {name}")
    return one_line(title if repeats else f"{name} {title}") or "?"
