"""Whether a task's evidence still stands behind its tick, given the branch and the plan today."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from planrun.engine.rules.evidence import Evidence, evidence_of
from planrun.errors import PlanrunError
from planrun.plan.model import Plan, Task, TaskSpec
from planrun.plan.tasks.boxless import is_boxless, same_work
from planrun.plan.tasks.matching import match_steps
from planrun.repo.checkout import Checkout
from planrun.repo.evidence.branch_history import BranchHistory
from planrun.repo.plan_location import name_in
from planrun.runtime.runs.repository import Repository, RunHandle
from planrun.service.evidence.history import TaskHistory, branch_named, branch_with, task_histories
from planrun.service.view_types import TaskView
from planrun.workers.process.handle import processes_in
from planrun.workers.process.terminal import drawn

_OUTPUT_BYTES = 4000
_remembered: WeakKeyDictionary[RunHandle, tuple[object, dict[str, "TickRecord"]]] = (
    WeakKeyDictionary()
)


class TickRecord(NamedTuple):
    """What is on record for a task's tick. With no evidence, no run is known to have made it."""

    evidence: Evidence | None = None
    stale_because: str = ""
    """Why the evidence does not vouch for the tick that is there now."""
    output: str = ""
    """The end of what a shell task printed."""
    undone: bool = False
    """Whether the branch has lost the work itself, and not only its tick."""

    @property
    def undone_because(self) -> str:
        return self.stale_because if self.undone else ""


def recorded_tick(repository: Repository, view: TaskView) -> TickRecord:
    """What the journal alone says. `weigh_tick` takes it from there."""
    evidence = view.evidence
    if evidence and is_boxless(evidence.spec) and (evidence.from_trailers or not view.key):
        return TickRecord(evidence)
    if not (evidence and evidence.commit and view.key):
        return TickRecord()
    task = repository.run(evidence.run).state.tasks[view.key]
    folders = (repository.paths.effect_folder(evidence.run, each) for each in task.effect_ids)
    workers = [p for f in folders for p in processes_in(f) if p.label == "worker"]
    printed = workers[-1].tail("output.log", _OUTPUT_BYTES) if workers and task.spec.shell else ""
    return TickRecord(evidence, output=drawn(printed))


def weigh_tick(
    checkout: Checkout, path: Path, plan: Plan, task: Task, recorded: TickRecord
) -> TickRecord:
    """Holds the journal's record against the branch's history. It runs git, but no SQLite."""
    known = recorded.evidence
    # The view of a task with no box has been held against the branch already.
    if known and (known.landed_on is None or is_boxless(known.spec)):
        return recorded._replace(stale_because=edited_since(known.spec, task.spec))
    if not (known or any(box.ticked for box in task.boxes)):
        return TickRecord()
    try:
        if (branch := branch_named(checkout, known.landed_on if known else None)) is None:
            return TickRecord()
        today = [each.spec for each in plan.tasks]
        histories = task_histories(branch, name_in(checkout.root, path), today)
        found = in_history(branch, histories.get(today.index(task.spec), TaskHistory()), known)
    except PlanrunError as error:
        return recorded._replace(stale_because=_unreadable(error))
    evidence = found.evidence
    if evidence is None or found.stale_because:
        return found
    if not (task.done or evidence.caveats or known):
        return TickRecord()
    output = "" if evidence.from_trailers else recorded.output
    return TickRecord(evidence, edited_since(evidence.spec, task.spec), output)


def in_trailers(checkout: Checkout, path: Path, plan: Plan) -> dict[str, Evidence]:
    """By task id: the evidence that the branch's commits give, and that still stands."""
    relative, today = name_in(checkout.root, path), [t.spec for t in plan.tasks]
    try:
        branch = branch_with(checkout, relative)
        histories = task_histories(branch, relative, today) if branch else {}
        found = {at: in_history(branch, each, None) for at, each in histories.items() if branch}
    except PlanrunError:
        return {}
    return {
        today[at].id: record.evidence
        for at, record in found.items()
        if record.evidence and not record.stale_because
        if not edited_since(record.evidence.spec, today[at])
    }


def in_history(branch: BranchHistory, history: TaskHistory, known: Evidence | None) -> TickRecord:
    """Whether the branch still has a task's work. `known` is the journal's evidence."""
    evidence, reopened_by = history.evidence, history.reopened_by
    if known and evidence and evidence.run == known.run:
        # The journal knows more, but not that the commit was rebased since.
        evidence = replace(known, commit=evidence.commit)
    elif known and (evidence is None or evidence.at < known.at):
        # A commit leaves the plan alone if the task has no box, or git ignores the plan.
        evidence, reopened_by = known, None
        if not branch.holds(known.commit):
            why = "That commit is no longer in the branch's history."
            return TickRecord(evidence, why, undone=True)
    if evidence and (revert := branch.revert_of(evidence.commit)):
        return TickRecord(evidence, f"Commit {revert[:7]} reverted that work.", undone=True)
    if evidence and reopened_by:
        why = f"Commit {reopened_by[:7]} took its tick back."
        return TickRecord(evidence, why, undone=history.undone)
    return TickRecord(evidence)


def edited_since(then: TaskSpec, now: TaskSpec) -> str:
    """Why evidence for the task `then` does not cover the task `now`. Empty if it does."""
    steps = match_steps([step.text for step in then.steps], [step.text for step in now.steps])
    same = (then.shell, len(steps)) == (now.shell, len(now.steps))
    if is_boxless(then):
        same = same_work(then, now)
    if same and set(now.explicit_checks) <= set(then.checks):
        return ""
    return "Its command, checks or steps have been edited since."


def _unreadable(error: PlanrunError) -> str:
    return f"Its history cannot be read: {error}"


def oldest_landed(handles: Iterable[RunHandle]) -> str | None:
    """The first commit that these runs landed, given oldest first. No earlier history is read."""
    for handle in handles:
        if landed := [task for task in handle.state.tasks.values() if task.landed and task.commit]:
            return min(landed, key=lambda task: task.accepted_at or 0).commit
    return None


def landed_ticks(handle: RunHandle, oldest: str | None) -> Mapping[str, TickRecord]:
    """By task key: whether the branch still has a landed task's work and its tick.

    An editor asks after every edit, so git is asked only if the run or the branch has moved.
    """
    run = handle.state
    if not any(task.landed for task in run.tasks.values()):
        return {}
    try:
        branch = branch_named(handle.repository.checkout, run.origin.base_branch, oldest)
        if handle not in _remembered or _remembered[handle][0] != (branch, handle.seq):
            _remembered[handle] = (branch, handle.seq), _ticks_on(handle, branch) if branch else {}
    except PlanrunError as error:
        unreadable = TickRecord(stale_because=_unreadable(error))
        return {key: unreadable for key, task in run.tasks.items() if task.landed}
    return _remembered[handle][1]


def _ticks_on(handle: RunHandle, branch: BranchHistory) -> dict[str, TickRecord]:
    run = handle.state
    tasks = [task for task in run.tasks.values() if not task.is_fix_task]
    histories = task_histories(branch, run.origin.plan, [task.spec for task in tasks])
    return {
        task.key: in_history(branch, histories.get(index, TaskHistory()), known)
        for index, task in enumerate(tasks)
        if task.landed and task.commit and (known := evidence_of(run, task))
    }
