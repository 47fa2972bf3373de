"""The setup and the checks that a run would use, and where each came from."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from planrun.config.detect.manifests import reader
from planrun.config.layers import PROJECT_FILE, read_toml, user_file
from planrun.config.projects.model import Step
from planrun.config.projects.usage import to_set_up
from planrun.config.settings import Settings
from planrun.plan.model import Plan
from planrun.runtime.detection import detect
from planrun.service.text import one_line


class InUse(NamedTuple):
    setup: tuple[Step, ...]
    checks: tuple[Step, ...]


def commands_in_use(
    root: Path,
    settings: Settings,
    plan: Plan | None = None,
    flags: Mapping[str, object] | None = None,
) -> InUse:
    """`settings` has the plan's own and the `flags` merged in already."""
    layers = {
        "given for this run": flags or {},
        "the plan's front matter": (plan.settings if plan else None) or {},
        PROJECT_FILE: read_toml(root / PROJECT_FILE),
        "your own settings": read_toml(user_file()),
    }

    def chosen(name: str, commands: list[str]) -> tuple[Step, ...]:
        sources = (source for source, values in layers.items() if values.get(name) == commands)
        return _steps(commands, next(sources, "set when the run began"))

    detected = detect(root)
    if settings.checks is not None:
        checks = chosen("checks", settings.checks)
    elif plan and plan.checks:
        checks = _steps(plan.checks, "the plan's Validation Commands")
    else:
        checks = detected.checks
    extra = chosen("extra_checks", settings.extra_checks)
    checks = (*(step for step in checks if step.command not in settings.extra_checks), *extra)
    if settings.setup is not None:
        return InUse(chosen("setup", settings.setup), checks)
    specs = [task.spec for task in plan.tasks] if plan else []
    commands = [*(step.command for step in checks), *(c for s in specs for c in s.explicit_checks)]
    stated = [each.command for spec in specs for each in spec.stated_checks]
    stated += [each.command for each in plan.stated_checks] if plan else []
    setup = (
        replace(step, optional=step.optional or not is_needed)
        for project, is_needed in to_set_up(detected, commands, reader(root), stated).items()
        for step in project.setup
    )
    return InUse(tuple(setup), checks)


def named(what: str, step: Step) -> str:
    """Such as "Check `make test` (planrun.toml)"."""
    return f"{what} `{one_line(step.command, 300)}` ({one_line(step.source)})"


def _steps(commands: Iterable[str], source: str) -> tuple[Step, ...]:
    return tuple(Step(command, source) for command in commands)
