"""What would mend a refusal, for front ends that can offer it as a button."""

from pathlib import Path
from typing import Literal, NamedTuple

from planrun.config.layers import FRONT_MATTER
from planrun.config.problems import SettingsError
from planrun.repo.checkout import CheckoutNotReady
from planrun.runtime.agents.selection import NoUsableAgent
from planrun.runtime.plan_file.read import PlanHasErrors
from planrun.runtime.runs.repository import NotARepository


class Remedy(NamedTuple):
    kind: Literal["open", "init-repository", "terminal", "choose-agent"]
    title: str
    path: Path
    line: int = 1


def remedy_for(error: Exception, path: Path) -> Remedy | None:
    """`path` is the plan, or the folder of work that has none."""
    match error:
        case SettingsError():
            source = error.problems[0].source
            file = path if source == FRONT_MATTER else Path(source)
            return Remedy("open", "Open the settings", file) if file.is_absolute() else None
        case PlanHasErrors():
            return Remedy("open", "Go to the error", error.path, error.line)
        case NotARepository():
            return Remedy("init-repository", "Create a repository", path)
        case CheckoutNotReady():
            return Remedy("terminal", "Open a terminal", error.root)
        case NoUsableAgent():
            return Remedy("choose-agent", "Choose an agent", path)
    return None
