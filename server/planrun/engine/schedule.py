"""Starts whatever can start, and says so when nothing can."""

from typing import Literal

from planrun.engine import budget, finish, gates, graph, permissions
from planrun.engine import effects as fx
from planrun.engine import events as ev
from planrun.engine.fold import Change
from planrun.engine.phases import UNDER_WAY, Phase, Rest, Stage
from planrun.engine.state import Run, TaskRun
from planrun.engine.values import Gate
from planrun.engine.verdicts import verdict_for

Wish = Literal["go", "halt", "stop"]


def advance(change: Change) -> None:
    """Tasks run one at a time, so at most one effect is under way."""
    run = change.run
    if run.undoing and _all_halted(run) and not run.cancelled:
        change.begin(fx.Undo(run.undoing))
    if _owes_checkout_a_revert(run):
        change.begin(fx.Land(run.head))
    permissions.decide_overdue(change)
    if not run.cancelled and run.paused is None and not finish.is_over(run):
        budget.enforce(change)
    if not run.cancelled and run.paused is None:
        _wake(change)
        if not run.ops and not run.hold and not run.plan_error:
            _begin_next(change)
    rest = _rest(run)
    if rest and rest != run.rest:
        change.emit(ev.Rested(rest))


def wish(run: Run, op: int) -> Wish:
    """What should become of an effect that is under way."""
    effect = run.ops[op].effect
    if isinstance(effect, fx.MOVES_A_BRANCH):
        return "go"
    key = fx.task_of(effect)
    if (
        run.cancelled
        or (run.undoing and key in (None, *run.undoing))
        or (key and run.tasks[key].op != op)
    ):
        return "stop"
    return "go" if run.paused is None else "halt"


def next_wake(run: Run) -> float | None:
    if run.cancelled or run.paused is not None:
        return None
    waits = [run.hold, *(task.block for task in run.tasks.values())]
    times = [
        *(wait.wake_at for wait in waits if wait),
        *(permission.decide_at for permission in run.permissions.values()),
        None if finish.is_over(run) else budget.runs_out_at(run),
    ]
    return min(filter(None, times), default=None)


def _owes_checkout_a_revert(run: Run) -> bool:
    """A rollback pauses the run, but in place the files must show it all the same."""
    idle = run.paused is not None and not (run.ops or run.merge or run.cancelled)
    return idle and run.origin.in_place and run.land_asked and not finish.is_due(run)


def _wake(change: Change) -> None:
    run = change.run
    if run.hold and run.hold.wake_at and run.hold.wake_at <= change.now:
        change.emit(ev.RunHeld(None))
    for task in list(run.tasks.values()):
        if task.block and task.block.wake_at and task.block.wake_at <= change.now:
            change.emit(ev.TaskBlocked(task.key, None))


def _begin_next(change: Change) -> None:
    run = change.run
    if run.stage is Stage.PREPARE:
        change.begin(fx.Prepare(run.include_changes))
    elif run.stage is Stage.BASELINE:
        change.begin(fx.CheckHead(run.head))
    elif run.merge:
        change.begin(fx.Merge(to_land=run.merge == "land"))
    elif any(
        task.phase is Phase.DONE and not task.landed and run.in_checkout(task)
        for task in run.tasks.values()
    ):
        # Its changes lie uncommitted in the checkout until its commit arrives there.
        change.begin(fx.Land(run.head))
    elif not _begin_a_task(change) and finish.is_due(run) and not run.checks_edited:
        finish.advance(change, review=finish.completes_plan(run))


def _begin_a_task(change: Change) -> bool:
    run = change.run
    for task in list(run.tasks.values()):
        if task.phase in UNDER_WAY and not task.block and not task.entry.proposed:
            _carry_on(change, task)
            if run.ops:
                return True
    cleared = graph.cleared(run)
    occupant = _checkout_occupant(run, cleared)
    in_doubt = occupant and occupant.uncertain and occupant.phase is Phase.PENDING
    if occupant and in_doubt and not occupant.entry.proposed:
        _passes(change, occupant, gates.before_attempt(occupant))
    for task in list(run.tasks.values()):
        ready = task.phase is Phase.PENDING and run.wants(task) and not task.settled
        if not ready or task.block or task.entry.proposed:
            continue
        if occupant and occupant.key != task.key and run.in_checkout(task):
            continue
        if all(need in cleared for need in task.entry.needs):
            _attempt(change, task)
            if run.ops or run.hold:
                return True
    return False


def _checkout_occupant(run: Run, cleared: set[str]) -> TaskRun | None:
    """The task whose work, or whose lost worker, is in the checkout, which has room for one."""
    for task in run.tasks.values():
        if task.settled or not run.in_checkout(task):
            continue
        can_go_on = run.wants(task) and all(need in cleared for need in task.entry.needs)
        if (task.uncertain and not task.approved) or (task.work and can_go_on):
            return task
    return None


def _attempt(change: Change, task: TaskRun) -> None:
    run = change.run
    if run.in_checkout(task) and not task.entry.mends and not task.work:
        if run.origin.in_place and run.landed != run.head:
            change.begin(fx.Land(run.head))
            return
        if not run.origin.in_place and not task.gate and not finish.clear_the_way(change):
            return
    if _passes(change, task, gates.before_attempt(task)):
        change.emit(ev.AttemptStarted(task.key, task.attempts + 1))
        _carry_on(change, run.tasks[task.key])


def _carry_on(change: Change, task: TaskRun) -> None:
    run, candidate = change.run, task.candidate
    if task.phase is Phase.WORK:
        change.begin(fx.Work(task.key, task.attempts, run.head))
    elif task.phase is Phase.VERIFY or candidate is None:
        change.begin(fx.Verify(task.key, run.head))
    elif task.phase is Phase.JUDGE:
        change.begin(fx.Review(candidate.commit, task.key))
    elif not _passes(change, task, gates.before_accepting(run, task)):
        return
    elif candidate.onto != run.head:
        change.emit(ev.TaskMoved(task.key, Phase.VERIFY))
        change.begin(fx.Verify(task.key, run.head))
    else:
        verdict = verdict_for(run, task, candidate.results)
        change.begin(fx.Accept(task.key, candidate.commit, run.head, verdict, run.text_version))


def _passes(change: Change, task: TaskRun, gate: Gate | None) -> bool:
    if gate is None or task.approved == gate.subject:
        return True
    if task.gate != gate:
        change.emit(ev.GateOpened(task.key, gate))
    return False


def _all_halted(run: Run) -> bool:
    return all(op.suspended and wish(run, number) == "halt" for number, op in run.ops.items())


def _rest(run: Run) -> Rest | None:
    asking = {permission.op for permission in run.permissions.values() if not permission.decide_at}
    if run.ops and all(op in asking and wish(run, op) == "go" for op in run.ops):
        return "waiting"
    if not _all_halted(run):
        return None
    if run.cancelled:
        return "cancelling" if run.strays else "cancelled"
    if run.paused is not None:
        return "paused"
    if run.hold and run.hold.wake_at:
        return None
    if finish.is_over(run):
        return "completed_with_findings" if finish.has_findings(run) else "completed"
    open_tasks = [task for task in run.tasks.values() if run.wants(task) and not task.settled]
    if run.plan_error:
        return "waiting"
    if any(task.block and not task.block.needs_person for task in open_tasks):
        return None
    needs_person = any(
        task.gate or task.block or (task.entry.proposed and task.phase is not Phase.FAILED)
        for task in open_tasks
    )
    failed = any(task.phase is Phase.FAILED for task in open_tasks)
    return "failed" if failed and not needs_person and not run.hold else "waiting"
