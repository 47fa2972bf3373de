"""Turns requests into events. A refusal is raised before any event is emitted."""

from collections.abc import Collection
from typing import assert_never

from planrun.advice import Advice
from planrun.engine.commands import comments, retry, take_over
from planrun.engine.messages import effects as fx
from planrun.engine.messages import events as ev
from planrun.engine.messages import requests as rq
from planrun.engine.messages.phases import SETTLED, Phase, Stage
from planrun.engine.messages.requests import Refusal
from planrun.engine.rules import checkout, repeats
from planrun.engine.run_kinds import kind_of
from planrun.engine.scheduling import (
    conflicts,
    finish,
    landing,
    permissions,
    reviews,
    start_questions,
)
from planrun.engine.state import graph
from planrun.engine.state.apply import Change
from planrun.engine.state.run import Run, TaskRun


def can_hear(run: Run, request: rq.Request) -> bool:
    """Whether the request can be decided now. If not, it stays in the inbox."""
    if isinstance(request, rq.Cancel) and request.force:
        return True
    undoing = run.undoing and not run.cancelled and not isinstance(request, rq.Cancel)
    return not _moves_a_branch(run) and not undoing


def can_revise(run: Run) -> bool:
    """Once the final checks have passed, an edit to the plan waits for somebody to ask."""
    return can_take_more(run) and not finish.is_complete(run)


def can_take_more(run: Run) -> bool:
    return not (_moves_a_branch(run) or run.undoing or run.cancelled or run.is_landed)


def _moves_a_branch(run: Run) -> bool:
    return any(isinstance(begun.effect, fx.MOVES_A_BRANCH) for begun in run.effects.values())


def decide(change: Change, request: rq.Request, by: str) -> None:
    run = change.run
    if isinstance(request, rq.Look):
        return
    if isinstance(request, rq.Arrived):
        landing.note_arrival(change, request)
        return
    if run.cancelled and not isinstance(request, rq.Cancel):
        raise Refusal("This run was cancelled. Run the plan to start another.")
    if run.is_landed and not isinstance(request, rq.Rollback | rq.LandRun | rq.Continue):
        raise Refusal("This run has finished and landed. Run the plan to start another.")
    match request:
        case rq.Continue():
            _continue(change, request, by)
        case rq.Answer():
            start_questions.on_answer(change, request, by)
        case rq.Approve():
            _approve(change, run.tasks[request.task], request.subject, by)
        case rq.Reject():
            _reject(change, run.tasks[request.task], request.reason, by)
        case rq.Permit():
            permissions.answer(change, request, by)
        case rq.Tune():
            pass  # The controller has adopted the flags before this is heard.
        case rq.SkipTask():
            _skip(change, run.tasks[request.task], request.reason, by)
        case rq.Waive():
            reviews.waive(change, request, by)
        case rq.Retry():
            _retry(change, run.tasks[request.task], by)
        case rq.ReplyToWorker():
            retry.reply(change, request, by)
        case rq.OpenTask(key):
            take_over.open_task(change, run.tasks[key], by)
            widen(change, whole=False, picks=[] if run.wants(run.tasks[key]) else [key])
        case rq.Submit():
            require_adopted(run.tasks[request.task])
            take_over.submit(change, request, by)
        case rq.HandBack():
            take_over.hand_back(change, request, by)
        case rq.AddComment():
            comments.add(change, request, by)
        case rq.WithdrawComment(number):
            comments.withdraw(change, number)
        case rq.Rollback():
            _roll_back(change, run.tasks[request.task], by)
        case rq.Pause():
            if run.completed:
                raise Refusal("This run is complete, so there is nothing to pause. Land it.")
            change.emit(ev.RunPaused(f"Paused by {by}."))
        case rq.Cancel(force):
            if run.rest != "cancelled":
                change.emit(ev.CancelAsked(by, force))
        case rq.LandRun():
            landing.ask(change, request, by)
        case rq.Say(text, from_chat):
            if from_chat:
                landing.note_who_steers(change, from_chat=True)
            change.emit(ev.Noted(f"Instruction from {by}: {text}", instruction=text))
        case rq.Amend():
            # The controller has read the plan and the settings again before this is heard.
            if not run.held_for_landing:
                _release(change, by)
            for task in list(run.tasks.values()):
                if task.block and _may_be_retried(run, task):
                    retry.try_again(change, task, by)
        case _:
            assert_never(request)


def widen(change: Change, *, whole: bool, picks: Collection[str]) -> None:
    """Adds tasks, and those that they need, to what the run wants."""
    run = change.run
    needed = graph.with_dependencies(run, picks)
    picked = {*run.picked, *picks, *(key for key in needed if not run.tasks[key].spec.optional)}
    if (whole and not run.whole) or picked != run.picked:
        change.emit(ev.ScopeSet(whole or run.whole, tuple(sorted(picked))))


def _continue(change: Change, request: rq.Continue, by: str) -> None:
    run = change.run
    if run.is_landed:
        return
    if run.stage is Stage.WORK and not run.dropped.issuperset(request.drop_checks):
        raise Refusal("A check can be dropped only at the start. Set `checks`, then amend the run.")
    widen(change, whole=request.whole, picks=request.picks)
    landing.note_who_steers(change, from_chat=request.from_chat)
    if run.stage is Stage.WORK and not (run.effects or run.merge) and checkout.has_lanes(run):
        change.emit(ev.MergeWanted("include"))
    if (conflict := conflicts.waiting_fix(run)) and not (conflict.attempts or conflict.opened_by):
        conflicts.drop(change, conflict)
        change.emit(ev.MergeWanted("land"))
    if request.next_attempt:
        change.emit(ev.NextAgentChosen(request.next_attempt))
    if request.branch:
        change.emit(ev.BaseBranchChanged(request.branch))
    if run.paused is not None:
        change.emit(ev.RunPaused(None))
    again = tuple(key for key in run.landed_before if request.again or request.picks == (key,))
    if run.stage is not Stage.WORK and not run.effects:
        asked = run.hold.questions if run.hold else ()
        expects_failures = request.allow_failing or request.known_failures
        options = ev.StartChosen(
            again=True,
            interactive=request.interactive,
            include_changes=request.include_changes or run.include_changes,
            allow_failing=request.allow_failing,
            known_failures=request.known_failures,
            dropped=request.drop_checks,
            repeated=again,
            # Whoever gives such a flag after the question has seen what the sandbox refused.
            answered=tuple(q.id for q in asked if q.refused) if expects_failures else (),
        )
        change.emit(options)
    _release(change, by)
    chosen = graph.with_dependencies(run, request.picks) if request.picks else run.tasks
    is_named = request.picks == again or len(request.picks) == 1
    for task in list(run.tasks.values()):
        stuck = _may_be_retried(run, task)
        unskip = request.picks == (task.key,) and task.phase is Phase.SKIPPED
        if task.key in chosen and run.wants(task) and (stuck or unskip):
            retry.try_again(change, task, by)
        elif task.key in again and run.wants(task):
            named = is_named and task.key in request.picks
            if (repeats.runs_if_named if named else repeats.is_left_out)(run, task):
                change.emit(ev.TaskMoved(task.key, Phase.PENDING, by=by))
    if not request.from_chat:
        comments.send(change, by)


def _may_be_retried(run: Run, task: TaskRun) -> bool:
    lacks_one = task.block and task.block.kind == "no-developer" and not run.policy.has_developer
    return retry.is_stuck(task) and not lacks_one


def _release(change: Change, by: str) -> None:
    """Lifts the run's hold."""
    run = change.run
    if run.hold is None:
        return
    if run.stage is not Stage.WORK:
        change.emit(ev.StartChosen(again=True, interactive=run.interactive))
        return
    if run.hold.kind in ("review", "checks"):
        change.emit(ev.MergeWanted("catch-up"))
    change.emit(ev.RunHeld(None, by))


def _approve(change: Change, task: TaskRun, subject: str, by: str) -> None:
    name = f"Task {task.spec.id}"
    require_adopted(task)
    if task.gate is None and (task.phase is not Phase.PENDING or task.approved or not subject):
        raise Refusal(f"{name} is not waiting for approval.")
    if task.gate is None or task.gate.subject != subject:
        raise Refusal(f"{name} changed after it asked. Look at it again, then approve.")
    what = {"after": "changes approved", "manual": "done"}.get(task.gate.kind, "approved")
    note = ev.Noted(f"{name}: {what} by {by}.", task=task.key)
    change.emit(ev.GateApproved(task.key, subject, by), note)
    if task.opened_by and not task.done_by:
        change.emit(ev.TaskOpened(task.key, None))
    if task.gate.kind == "manual":
        # What the person did may be a commit on their branch, which the next tasks need.
        change.emit(ev.MergeWanted("catch-up"))


def _reject(change: Change, task: TaskRun, reason: str, by: str) -> None:
    if task.gate is None:
        raise Refusal(f"Task {task.spec.id} is not waiting for approval.")
    text = f"Rejected by {by}: {reason}" if reason else f"Rejected by {by}."
    change.emit(ev.AttemptFailed(task.key, text, "", final=True))


def _skip(change: Change, task: TaskRun, reason: str, by: str) -> None:
    if task.phase is Phase.SKIPPED:
        return
    if task.phase in SETTLED:
        raise Refusal(f"Task {task.spec.id} is already {task.phase}, so it cannot be skipped.")
    if reason_against := kind_of(change.run).why_not_skip(task):
        raise Refusal(reason_against)
    change.emit(ev.TaskMoved(task.key, Phase.SKIPPED, reason, by))
    change.emit(ev.Noted(f"Task {task.spec.id} skipped by {by}: {reason}"))


def _retry(change: Change, task: TaskRun, by: str) -> None:
    run = change.run
    halted = run.paused is not None and task.attempts > 0 and not task.settled
    doubted = task.gate is not None and task.gate.kind == "after"
    if task.goes_back_on_retry:
        take_over.hand_back(change, rq.HandBack(task.key), by)
    elif task.gate and task.gate.kind == "unknown-outcome":
        _approve(change, task, task.gate.subject, by)
    elif task.phase in (Phase.FAILED, Phase.SKIPPED) or task.block or halted or doubted:
        retry.try_again(change, task, by)
        widen(change, whole=False, picks=[task.key])
    else:
        raise Refusal(f"Task {task.spec.id} has not failed, so there is nothing to retry.")
    if run.paused is not None:
        change.emit(ev.RunPaused(None))


def _roll_back(change: Change, task: TaskRun, by: str) -> None:
    run = change.run
    if task.phase is not Phase.DONE and not task.work and task.effect_id is None:
        raise Refusal(f"This run has no work of task {task.spec.id} to roll back.")
    if task.entry.conflict:
        raise Refusal(f"Task {task.spec.id} is a merge, which cannot be rolled back by itself.")
    affected = kind_of(run).rolled_back_with(task)
    undoable = (t for t in run.tasks.values() if t.phase is Phase.DONE or not t.settled)
    keys = tuple(other.key for other in undoable if other.key in affected)
    if run.is_landed:
        # Only the revert is wanted now. Running the tasks again is a later choice.
        kept = (key for key, other in run.tasks.items() if run.wants(other) and key not in keys)
        change.emit(ev.ScopeSet(False, tuple(kept)), ev.LandAsked(by))
    else:
        change.emit(ev.RunPaused(f"Rolled back to task {task.spec.id} by {by}."))
    if run.hold:
        change.emit(ev.RunHeld(None, by))
    if checkout.lands_as_it_goes(run):
        change.emit(ev.LandAsked(by))
    change.emit(ev.RollbackAsked(keys, by))


def require_adopted(task: TaskRun) -> None:
    """Refuses an approval of a task that has an edit waiting."""
    if task.entry.proposed:
        raise Refusal(f"Task {task.spec.id} was edited after it asked. {Advice.ADOPT}")
