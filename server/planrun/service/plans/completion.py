"""What to offer someone who is writing a plan, and how each offer is worded."""

from dataclasses import dataclass
from pathlib import Path

from planrun.config.problems import SettingsError
from planrun.plan.attributes.table import GRAMMARS
from planrun.plan.ide.completion import Expected
from planrun.plan.model import Plan
from planrun.plan.tasks.fingerprint import slug
from planrun.service.plans.lint import settings_for
from planrun.service.text import one_line
from planrun.workers.agents.profiles import PROFILES

_KEYS = {
    "shell": "A command that runs instead of an agent",
    "check": "A command that must exit 0 for the task to be accepted",
    "dependsOn": "What must finish first; [] for nothing",
    "dependencies": "What must finish first; [] for nothing",
    "files": "Paths or globs that the task owns",
    "risk": "A high risk asks before the task",
    "confirm": "Asks before the task, or about its changes",
    "role": "Who does it",
    "where": "In a worktree, or in your checkout",
    "expect": "Whether the plan's checks may fail after it",
    "skip": "Why the task is not run",
    "agent": "The agent for this task",
    "model": "The model for this task",
    "timeout": "How long one attempt may take",
    "retries": "How many further attempts it gets",
    "status": "Whether it is done",
}
_ENCLOSED = {"shell": "``", "check": "``", "dependsOn": "[]", "dependencies": "[]"}
_SAMPLES = {
    "timeout": ("90s", "10m", "1h", "unlimited"),
    "retries": ("0", "1", "3", "unlimited"),
    "status": ("pending", "in_progress", "completed", "cancelled"),
}
_MEANINGS = {
    ("risk", "high"): "Asks before the task",
    ("confirm", "yes"): "Asks before the task",
    ("confirm", "after"): "Asks about its changes, once they are checked",
    ("role", "human"): "You do it, then approve",
    ("where", "checkout"): "Lands the work so far, then runs in your checkout",
    ("where", "lane"): "Runs in a worktree of its own",
    ("expect", "fail"): "Test-first: the plan's checks may fail after it",
}


@dataclass(frozen=True, slots=True)
class Offer:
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
    return [
        Offer(one_line(value), _MEANINGS.get((key, value), ""), value)
        for value in _values(plan, path, key)
    ]


def _key(name: str, in_yaml: bool) -> Offer:
    marks = _ENCLOSED.get(name, "")
    # In YAML a command is a plain string.
    marks = "" if in_yaml and marks == "``" else marks
    return Offer(name, _KEYS[name], f"{name}: {marks[:1]}", marks[1:])


def _values(plan: Plan, path: Path, key: str) -> tuple[str, ...]:
    if key != "agent":
        return _SAMPLES.get(key) or (GRAMMARS[key].choices if key in GRAMMARS else ())
    try:
        return tuple(dict.fromkeys([*settings_for(plan, path).agents, *PROFILES]))
    except SettingsError:
        return tuple(PROFILES)


def outline_name(name: str, title: str) -> str:
    """Never empty. The id is left out where it would only repeat the title."""
    made_from_it = name[0].islower() and slug(title).startswith(name.casefold())
    opens_it = title.startswith(name) and not title[len(name) :][:1].isalnum()
    repeats = made_from_it or opens_it or title.startswith(f"Task {name}")
    return one_line(title if repeats else f"{name} {title}") or "?"
