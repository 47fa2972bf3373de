"""A plan by itself: whether a file is one, and what is wrong with it. Needs no git."""

from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING

from planrun.config.layers import FRONT_MATTER, load_settings
from planrun.config.problems import SettingsError
from planrun.engine.rules.file_ownership import owns
from planrun.errors import PlanrunError
from planrun.plan.edits.add_check import add_check_fix
from planrun.plan.model import Diagnostic, Plan, Span
from planrun.plan.parse import parse_file
from planrun.repo.checkout import find_checkout
from planrun.repo.plan_location import is_in_an_agents_folder
from planrun.runtime.plan_file.read import read_text
from planrun.service.plans.workspace import checkout_for

if TYPE_CHECKING:
    from planrun.config.settings import Settings


def read_plan(path: Path) -> Plan:
    return parse_file(*read_text(path))


def plan_on_disk(path: Path) -> Plan | None:
    """None once it has been archived or removed. Its runs still have their records."""
    with suppress(PlanrunError):
        return read_plan(path)
    return None


def project_root(path: Path) -> Path:
    checkout = find_checkout(path)
    return checkout.root if checkout else path.parent


def root_for(plan: Path) -> Path:
    """The folder whose settings and checks a run of the plan would have."""
    checkout = checkout_for(plan)
    return checkout.root if checkout else plan.parent


def settings_for(plan: Plan, path: Path) -> "Settings":
    return load_settings(root_for(path), plan.settings)


def is_plan(plan: Plan, path: Path, globs: Sequence[str] = ()) -> bool:
    return plan.settings is not None or is_plan_file(
        path, globs, plan.recognisable, plan.shows_work
    )


def is_plan_file(
    path: Path, globs: Sequence[str], recognisable: bool, shows_work: bool = True
) -> bool:
    root = project_root(path)
    relative, name = path.relative_to(root), path.name.lower()
    excepted = name.startswith("readme") or any("_template" in p.lower() for p in relative.parts)
    by_name = fnmatchcase(name, "plan*.md") or fnmatchcase(name, "todo*.md")
    by_folder = "plans" in (*relative.parts[:-1], path.parent.name)
    # A folder of plans holds notes and designs too, unless an agent's plan mode writes to it.
    of_an_agent = path.parent.match(".*/plans") or is_in_an_agents_folder(path)
    by_plan_mode = name.endswith(".plan.md") or (by_folder and of_an_agent)
    by_path = by_plan_mode or name == "plan.md" or (shows_work and (by_name or by_folder))
    if not excepted and (recognisable or by_path):
        return True
    with suppress(SettingsError):
        globs = [*globs, *load_settings(root).plans]
    return owns([*globs], relative.as_posix())


def diagnose(plan: Plan, path: Path) -> list[Diagnostic]:
    """The plan's own diagnostics, and those of the settings that a run of it would have."""
    found = list(plan.diagnostics)
    try:
        found += _missing_check(plan, path, settings_for(plan, path))
    except SettingsError as error:
        for problem in error.problems:
            span, message = Span(plan.title_line, 0, plan.title_line, 1), str(problem)
            if problem.source == FRONT_MATTER:
                keys = (problem.key[:length] for length in range(len(problem.key), -1, -1))
                spans = (plan.setting_spans[key] for key in keys if key in plan.setting_spans)
                span, message = next(spans, span), problem.message
            found.append(Diagnostic(span, "error", "bad-setting", message))
    return sorted(found, key=lambda diagnostic: (diagnostic.span.line, diagnostic.span.column))


def _missing_check(plan: Plan, path: Path, settings: "Settings") -> list[Diagnostic]:
    if plan.checks or plan.stated_checks or settings.checks is not None:
        return []
    to_do = (task for task in plan.tasks if not (task.skip or task.done))
    unchecked = [task for task in to_do if task.spec.kind == "agent" and not task.spec.checks]
    if not unchecked or settings.extra_checks:
        return []
    # Slow to load, and `status` never gets here.
    from planrun.runtime.detection import detect

    if detect(root_for(path)).tests:
        return []
    message = (
        "No check was found in the plan, the settings or the project, so agent tasks would be "
        "in doubt, and would not land by themselves. Add a command that tests the work."
    )
    fix = add_check_fix(plan, "make test")
    return [Diagnostic(unchecked[0].span, "info", "no-check", message, (fix,))]
