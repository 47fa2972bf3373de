"""What would mend a refusal, for front ends that can offer it as a button."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from planrun.config.layers import FRONT_MATTER
from planrun.config.problems import SettingsError
from planrun.errors import PlanrunError
from planrun.plan.model import Role, TaskSpec
from planrun.plan.parse import parse
from planrun.repo.readiness import require_ready
from planrun.runtime.agents.selection import agent_for
from planrun.runtime.plan_file.read import require_no_errors
from planrun.service.plans import lint
from planrun.service.repository import Repository

_TASK_NAMED = re.compile(r"Task (\S+) ")
_AGENT_ROLES = tuple(role for role in get_args(Role) if role != "human")


@dataclass(frozen=True, slots=True)
class Remedy:
    kind: Literal["open", "init-repository", "terminal", "choose-agent"]
    title: str
    path: Path
    line: int = 1


def remedy_for(error: Exception, path: Path) -> Remedy | None:
    """`path` is the plan, or the folder of work that has none.

    Each condition of a run is tried again: the one that fails in the same words is the cause.
    """
    if isinstance(error, SettingsError):
        source = error.problems[0].source
        file = path if source == FRONT_MATTER else Path(source)
        return Remedy("open", "Open the settings", file) if file.is_absolute() else None

    def is_cause(requirement: Callable[..., object], *arguments: object) -> bool:
        try:
            requirement(*arguments)
        except PlanrunError as failure:
            return str(failure) == str(error)
        return False

    try:
        plan = parse("") if path.is_dir() else lint.read_plan(path)
        if is_cause(require_no_errors, plan, path):
            return Remedy("open", "Go to the error", path, plan.errors[0].span.line + 1)
        if is_cause(Repository.at, path):
            return Remedy("init-repository", "Create a repository", path)
        checkout = Repository.at(path).checkout
        if is_cause(require_ready, checkout):
            return Remedy("terminal", "Open a terminal", checkout.root)
        settings = lint.settings_for(plan, path)
    except PlanrunError:
        return None
    # The message may name a task, even one of a plan that was never written to disk.
    named = _TASK_NAMED.match(str(error))
    specs = [None, TaskSpec(named[1], "")] if named else [None]
    if any(is_cause(agent_for, settings, role, spec) for role in _AGENT_ROLES for spec in specs):
        return Remedy("choose-agent", "Choose an agent", path)
    return None
