"""Works out which plan or run a person means by a name."""

import time
from collections.abc import Sequence
from pathlib import Path

from planrun.advice import Advice
from planrun.errors import PlanrunError
from planrun.runtime.runs.outside_plans import require_no_run_elsewhere
from planrun.runtime.runs.repository import Repository, RunHandle
from planrun.service.plans.workspace import choose_repository, find_repository, repository_for

RECENT_S = 24 * 3600
"""For how long a run that has ended is still shown."""


class Ambiguous(PlanrunError):
    """Several runs or plans could be meant. A front end may offer `choices` instead."""

    def __init__(self, what: str, choices: Sequence[str]) -> None:
        super().__init__(f"There are several {what}. Name one:\n  " + "\n  ".join(choices))
        self.choices = choices


def find_run(name: str | None, cwd: Path) -> RunHandle:
    """The run of a plan's path or with an id. With no name: the unfinished run, or the newest."""
    if name is None:
        repository = Repository.at(cwd)
        everything = repository.listed()
        unfinished = [listed for listed in everything if listed.ended_at is None]
        if len(unfinished) > 1:
            raise Ambiguous("runs", [short_path(listed.plan, cwd) for listed in unfinished])
        if not everything:
            raise PlanrunError(f"There is no run here yet. {Advice.START_A_RUN}".format("PLAN"))
        return repository.run((unfinished or everything)[0].id)
    if handle := _run_by_id(name, cwd):
        return handle
    path = _resolved(name, cwd)
    repository = repository_for(path, cwd)
    if handle := repository.unfinished(path):
        return handle
    # A plan that has been archived is still known by either path.
    before_archiving = path.parent.parent / path.name if path.parent.name == "completed" else path
    for listed in repository.listed(path) or repository.listed(before_archiving):
        return repository.run(listed.id)
    require_no_run_elsewhere(repository, path)
    if path.exists():
        raise PlanrunError(f"{name} has no run yet. {str(Advice.START_A_RUN).format(name)}")
    raise PlanrunError(f"{name} is neither a plan nor a run's id. {Advice.LIST_RUNS}")


def run_of(plan: Path, run_id: str | None = None) -> RunHandle:
    """As `find_run`, for an editor, which has no working directory."""
    return find_run(run_id or str(plan), repository_for(plan).root)


def recent_runs(name: str | None, cwd: Path, *, everything: bool) -> list[RunHandle]:
    """Newest first: the run with that id, or the runs of that plan, or those of all plans."""
    if name and (handle := _run_by_id(name, cwd)):
        return [handle]
    path = _resolved(name, cwd) if name else None
    if path and not path.exists():
        find_run(name, cwd)  # Raises unless the plan was archived or removed after a run.
    repository = repository_for(path, cwd) if path else Repository.at(cwd)
    since = 0 if everything else time.time() - RECENT_S
    return [repository.run(listed.id) for listed in repository.listed(path, since)]


def unfinished_run(plan: Path) -> RunHandle | None:
    """The plan's unfinished run. None if it has none, or no repository."""
    repository = find_repository(plan)
    return repository.unfinished(plan) if repository else None


def plan_named(name: str, cwd: Path) -> Path:
    """The plan that a path or a run's id names. The file need not exist."""
    handle = _run_by_id(name, cwd)
    return handle.plan if handle else _resolved(name, cwd)


def short_path(path: Path, cwd: Path) -> str:
    """`path` as it is shown to a person in `cwd`."""
    return str(path.relative_to(cwd) if path.is_relative_to(cwd) else path)


def _resolved(name: str, cwd: Path) -> Path:
    """A link to a plan outside belongs to the repository that holds the link."""
    path = (cwd / name).resolve()
    if (cwd / name).is_symlink():
        choose_repository(path, (cwd / name).parent.resolve())
    return path


def _run_by_id(name: str, cwd: Path) -> RunHandle | None:
    repository = None if (cwd / name).is_file() else Repository.find(cwd)
    if repository and any(listed.id == name for listed in repository.listed()):
        return repository.run(name)
    return None
