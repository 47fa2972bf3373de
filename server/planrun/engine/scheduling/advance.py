"""Starts whatever can start, and says so when nothing can."""

from typing import Literal

from planrun.engine.messages import effects as fx
from planrun.engine.messages import events as ev
from planrun.engine.messages.phases import Phase, Rest, Stage
from planrun.engine.rules import checkout, doubts
from planrun.engine.run_kinds import kind_of
from planrun.engine.scheduling import (
    budget,
    conflicts,
    dispatch,
    finish,
    landing,
    permissions,
    queue,
    reviews,
    spare_lanes,
)
from planrun.engine.state.apply import Change
from planrun.engine.state.run import Run, TaskRun

Wish = Literal["go", "halt", "stop"]
"""`halt` is for a pause, after which the work goes on. `stop` is for good."""


def advance(change: Change) -> None:
    run = change.run
    if run.undoing and _all_halted(run) and not run.cancelled:
        change.begin(fx.Undo(run.undoing))
    if landing.owes_checkout_a_revert(run):
        change.begin(fx.Land(run.head))
    permissions.decide_overdue(change)
    if not run.cancelled and run.paused is None and not finish.is_complete(run):
        budget.enforce(change)
    if not run.cancelled and run.paused is None:
        _wake(change)
        known = -1
        # Going on may add a fix task, which can then begin too.
        while known != len(run.tasks) and _may_go_on(run):
            known = len(run.tasks)
            _begin_next(change)
        queue.stop_outdated(change)
    rest = _rest(run)
    if rest and rest != run.rest:
        change.emit(ev.Rested(rest))


def wish(run: Run, effect_id: int) -> Wish:
    """What should become of an effect that is under way."""
    effect = run.effects[effect_id].effect
    if isinstance(effect, fx.MOVES_A_BRANCH):
        return "go"
    key = fx.task_of(effect)
    if (
        run.cancelled
        or (run.undoing and key in (None, *run.undoing))
        or (key and run.tasks[key].effect_id != effect_id)
        or (isinstance(effect, fx.Review) and not reviews.is_wanted(run, effect))
        or (isinstance(effect, fx.PrepareLane) and not spare_lanes.are_wanted(run))
    ):
        return "stop"
    return "go" if run.paused is None else "halt"


def next_wake(run: Run) -> float | None:
    """When `advance` next has something to do, if nothing else happens."""
    if run.cancelled or run.paused is not None:
        return None
    waits = [run.hold, *(task.block for task in run.tasks.values() if task.block)]
    times = [
        *(wait.wake_at for wait in waits if wait),
        *(permission.decide_at for permission in run.permissions.values()),
        None if finish.is_complete(run) else budget.runs_out_at(run),
    ]
    return min(filter(None, times), default=None)


def _wake(change: Change) -> None:
    run = change.run
    if run.hold and run.hold.wake_at and run.hold.wake_at <= change.now:
        change.emit(ev.RunHeld(None))
    for task in list(run.tasks.values()):
        if task.block and task.block.wake_at and task.block.wake_at <= change.now:
            change.emit(ev.TaskBlocked(task.key, None))


def _may_go_on(run: Run) -> bool:
    held_up = run.hold or run.plan_error or run.paused is not None
    return not held_up and not _an_effect_runs_alone(run)


def _an_effect_runs_alone(run: Run) -> bool:
    """Only tasks in lanes run side by side, and not beside a worker that is being stopped."""
    for number, begun in run.effects.items():
        key = fx.task_of(begun.effect)
        in_a_lane = key is not None and not checkout.runs_alone(run, run.tasks[key])
        if not (in_a_lane or isinstance(begun.effect, fx.PrepareLane)):
            return True
        if wish(run, number) == "stop":
            return True
    return False


def _begin_next(change: Change) -> None:
    run = change.run
    conflicts.drop_if_outdated(change)
    if run.stage is Stage.PREPARE:
        change.begin(fx.Prepare(run.include_changes))
    elif run.stage is Stage.BASELINE:
        change.begin(fx.CheckHead(run.head))
    elif run.merge:
        if not queue.head_is_taken(run):
            change.begin(fx.Merge(run.merge == "land", own_branch_only=run.merge == "include"))
    elif conflicts.open_fix(run):
        dispatch.begin_tasks(change)
    elif checkout.awaiting_a_commit(run):
        change.begin(fx.Land(run.head))
    elif not kind_of(run).add_next_task(change):
        dispatch.begin_tasks(change)
        if not run.effects and not run.hold and finish.is_due(run) and not run.checks_edited:
            landing.advance(change)


def _all_halted(run: Run) -> bool:
    return all(begun.suspended and wish(run, n) == "halt" for n, begun in run.effects.items())


def _rest(run: Run) -> Rest | None:
    """None while the run is going on, or will by itself."""
    asking = {asked.effect_id for asked in run.permissions.values() if not asked.decide_at}
    if run.effects and all(each in asking and wish(run, each) == "go" for each in run.effects):
        return "waiting"
    if not _all_halted(run):
        return None
    if run.cancelled:
        return "cancelling" if run.strays else "cancelled"
    if run.paused is not None:
        return "paused"
    if run.hold and run.hold.wake_at:
        return None
    if finish.is_complete(run):
        if doubts.open_doubts(run) or run.unsent_comments:
            return "waiting"
        # Scripts take a plain `completed` to mean that all which was asked for is done.
        is_plain = not (finish.has_findings(run) or finish.leaves_tasks_undone(run))
        return "completed" if is_plain else "completed_with_findings"
    open_tasks = run.to_do
    if run.plan_error:
        return "waiting"
    if any(task.block and not task.block.needs_person for task in open_tasks):
        return None
    needs_person = any(
        task.gate or task.block or ((task.entry.proposed or task.opened_by) and not _failed(task))
        for task in open_tasks
    )
    failed = any(map(_failed, open_tasks))
    return "failed" if failed and not needs_person and not run.hold else "waiting"


def _failed(task: TaskRun) -> bool:
    return task.phase is Phase.FAILED
