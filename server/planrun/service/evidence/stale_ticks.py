"""Finds a run's landed tasks whose work the branch no longer has. It is asked after every edit."""

from collections.abc import Iterable, Mapping
from weakref import WeakKeyDictionary

from planrun.engine.rules.evidence import evidence_of
from planrun.errors import PlanrunError
from planrun.repo.branch_history import BranchHistory
from planrun.service.evidence.branch import branch_named
from planrun.service.evidence.history import TaskHistory, task_histories
from planrun.service.evidence.weigh import in_history, unreadable
from planrun.service.repository import RunHandle

_remembered: WeakKeyDictionary[RunHandle, tuple[object, dict[str, str]]] = WeakKeyDictionary()


def oldest_landed(handles: Iterable[RunHandle]) -> str | None:
    """The first commit that these runs landed, given oldest first. No earlier history is read."""
    for handle in handles:
        if landed := [task for task in handle.state.tasks.values() if task.landed and task.commit]:
            return min(landed, key=lambda task: task.accepted_at or 0).commit
    return None


def stale_ticks(handle: RunHandle, oldest: str | None) -> Mapping[str, str]:
    """Why each tick is stale, by the task's key. Git is asked only if the run or branch moved."""
    run = handle.state
    if not any(task.landed for task in run.tasks.values()):
        return {}
    try:
        branch = branch_named(handle.repository.checkout, run.origin.base_branch, oldest)
        if handle not in _remembered or _remembered[handle][0] != (branch, handle.seq):
            _remembered[handle] = (branch, handle.seq), _find(handle, branch) if branch else {}
    except PlanrunError as error:
        return {key: unreadable(error) for key, task in run.tasks.items() if task.landed}
    return _remembered[handle][1]


def _find(handle: RunHandle, branch: BranchHistory) -> dict[str, str]:
    run = handle.state
    tasks = [task for task in run.tasks.values() if not task.is_fix_task]
    histories = task_histories(branch, run.origin.plan, [task.spec for task in tasks])
    return {
        task.key: in_history(branch, histories.get(index, TaskHistory()), known).stale_because
        for index, task in enumerate(tasks)
        if task.landed and task.commit and (known := evidence_of(run, task))
    }
