"""A scratch repository with an example plan that needs no agent."""

from importlib.resources import files
from pathlib import Path

from planrun.errors import PlanrunError
from planrun.repo.new_repository import create_repository
from planrun.repo.queries import log_with_verdicts


def create_demo(folder: Path | None) -> Path:
    """Gives the path of the example plan."""
    if folder and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise PlanrunError(f"{folder.resolve()} is not an empty folder. Name a new one, or none.")
    sources = (files(__package__) / "demo_project").iterdir()
    return create_repository(folder, {each.name: each.read_bytes() for each in sources}) / "PLAN.md"


def demo_commits(plan: Path) -> str:
    return log_with_verdicts(plan.parent)
