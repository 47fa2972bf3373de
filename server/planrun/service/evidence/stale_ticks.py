"""Which of a run's landed tasks the branch no longer bears out. It is asked after every edit."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from weakref import WeakKeyDictionary

from planrun.engine.state.run import Run
from planrun.plan.model import Plan
from planrun.repo.git import GitError
from planrun.runtime.plan_file.read import title_of
from planrun.service.chat.checklist.runs import CHECKLISTS
from planrun.service.evidence import proof
from planrun.service.evidence.branch import Branch, branch_named
from planrun.service.evidence.history import Past, pasts_of
from planrun.service.repository import RunHandle

_remembered: WeakKeyDictionary[RunHandle, tuple[object, dict[str, str]]] = WeakKeyDictionary()


def oldest_landed(handles: Iterable[RunHandle]) -> str | None:
    """`handles` come oldest first. They share this bound, and so one reading of the history."""
    for handle in handles:
        if landed := [task for task in handle.state.tasks.values() if task.landed and task.commit]:
            return min(landed, key=lambda task: task.accepted_at or 0).commit
    return None


def doubts_of(handle: RunHandle, oldest: str | None) -> Mapping[str, str]:
    """By the task's key. Worked out again only when the run or its branch has moved."""
    run = handle.state
    if not any(task.landed for task in run.tasks.values()):
        return {}
    try:
        branch = branch_named(handle.repository.checkout, run.origin.base_branch, oldest)
        if handle not in _remembered or _remembered[handle][0] != (branch, handle.seq):
            _remembered[handle] = (branch, handle.seq), _doubts(handle, branch) if branch else {}
    except GitError as error:
        return {key: proof.unreadable(error) for key, task in run.tasks.items() if task.landed}
    return _remembered[handle][1]


def is_of_an_earlier_checklist(run: Run, plan: Plan, path: Path) -> bool:
    """A chat keeps one checklist after another in one file, of which git has no history.

    A step that comes again in a new checklist is new work, however it is worded. This sees a
    change that the planner did not make, and so did not note.
    """
    if not (run.ended and run.origin.plan.startswith(CHECKLISTS)):
        return False
    then = {task.spec.title for task in run.tasks.values() if not task.entry.mends}
    return run.title != title_of(plan, path) or then != {task.spec.title for task in plan.tasks}


def _doubts(handle: RunHandle, branch: Branch) -> dict[str, str]:
    tasks = [task for task in handle.state.tasks.values() if not task.entry.mends]
    pasts = pasts_of(branch, handle.state.origin.plan, [task.spec for task in tasks])
    return {
        task.key: proof.in_history(branch, pasts.get(index, Past()), recorded).doubt
        for index, task in enumerate(tasks)
        if task.landed and (recorded := proof.journal_proof(handle, task))
    }
