"""A plan in a folder that Open gave. It is only a copy, so nothing runs from it."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from planrun.repo.checkout import find_checkout
from planrun.runtime.opened.folder import opened_folders
from planrun.runtime.runs.repository import Repository
from planrun.service.view_types import Action, TaskView
from planrun.service.views.run import view_of
from planrun.store.paths import Paths


class OpenedCopy(NamedTuple):
    note: str
    actions: tuple[Action, ...] = ()
    tasks: tuple[TaskView, ...] = ()
    """As they stand in the run."""


def opened_copy(path: Path, repository: Repository | None) -> OpenedCopy | None:
    """None for a plan anywhere else."""
    if (run_id := _run_that_opened(path)) is None:
        return None
    of_the_run = OpenedCopy("A copy, in a folder with a run's work")
    if not (repository and any(listed.id == run_id for listed in repository.listed())):
        return of_the_run
    handle = repository.run(run_id)
    view, folders = view_of(handle), opened_folders(handle).items()
    key = next((key for key, each in folders if path.is_relative_to(each.tree.path)), None)
    if (task := next((each for each in view.all_tasks if each.key == key), None)) is None:
        return of_the_run._replace(tasks=view.tasks)
    is_open = any(action.verb == "submit" for action in task.actions)
    own = tuple(each for each in task.actions if is_open and each.verb in ("submit", "retry"))
    return OpenedCopy(f"A copy, in the folder of task {task.id}: {task.label}", own, view.tasks)


def plan_behind(path: Path) -> Path:
    """The plan that a command is meant for: in an opened folder, that of the folder's run."""
    if run_id := _run_that_opened(path):
        with closing(Repository.at(path)) as repository:
            return next((run.plan for run in repository.listed() if run.id == run_id), path)
    return path


def _run_that_opened(path: Path) -> str | None:
    if "opened" not in path.parts or (found := find_checkout(path)) is None:
        return None
    folder = found.root.parent.parent
    return folder.name if folder == Paths(found.git_dir).opened(folder.name) else None
