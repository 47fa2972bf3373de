"""A task's state, its wording, and the actions that make sense for it now."""

from dataclasses import replace
from functools import lru_cache

from planrun.engine.messages.phases import UNDER_WAY, Phase
from planrun.engine.rules.backoff import TRANSIENT_TRIES
from planrun.engine.scheduling.fix_tasks import is_fixing
from planrun.engine.state.run import Run, TaskRun
from planrun.plan.model import Task
from planrun.service.text import one_line, plain
from planrun.service.view_types import Action, Input, TaskState, TaskView
from planrun.service.views.permissions import (
    oldest_request,
    request_actions,
    request_diff,
    request_wording,
)

_REASON_TO_SKIP = Input("Why skip this task?")
_REASON_TO_REJECT = Input("What is wrong with the changes? A retry is told this.")
GO_ON_HERE = Action("resume", "Go on on this branch", option="here")
NEEDS_PERMISSION, EDITED, RETRYING = "needs permission", "edited", "retrying"
"""Labels that tell apart what one state covers."""
_NOT_VERIFIED = "ticked, not verified"
_LEFT_TO_YOU = "left to you"


def of_file(task: Task) -> TaskView:
    """A task that no unfinished run has anything to say about."""
    spec = task.spec
    left_to_you = spec.kind == "manual" and spec.role != "human"
    label = _LEFT_TO_YOU if left_to_you else "optional" if spec.optional else "open"
    return _of_file(spec.id, spec.title, spec.kind, label, task.done, task.skip)


@lru_cache(maxsize=1024)
def _of_file(
    name: str, title: str, kind: str, label: str, done: bool, skipped_for: str | None
) -> TaskView:
    """Asked for every task after every edit, which changes few. A whole spec is slow to hash."""
    view = TaskView(name, one_line(title), kind, "pending", label)
    run, skip = Action("run", "Run", name), _skip(name)
    if done:
        return replace(view, state="done", label=_NOT_VERIFIED)
    if skipped_for:
        return replace(
            view, state="skipped", label="skipped", detail=one_line(skipped_for), actions=(run,)
        )
    return replace(view, actions=(skip,) if label == _LEFT_TO_YOU else (run, skip))


def of_run(run: Run, task: TaskRun, *, live: bool, waits_for: list[str], activity: str) -> TaskView:
    """`live` says whether a controller is there, without which nothing is shown as working."""
    state, label, detail = _standing(run, task, live, waits_for, activity)
    output = task.block.detail if task.block else task.failure_detail
    output = output if state in ("failed", "blocked") else ""
    actions = () if run.cancelled else _actions(run, task)
    if live and (asked := oldest_request(run, task.key)):
        state, label, detail = "needs_approval", NEEDS_PERMISSION, request_wording(asked)
        output, actions = request_diff(asked), request_actions(run, asked, task.spec.id)
    caveats = [caveat.kind for caveat in task.verdict.caveats] if task.verdict else []
    unaccepted = task.phase is not Phase.DONE and task.effect_id is None
    return TaskView(
        id=task.spec.id,
        title=one_line(task.spec.title),
        kind=task.spec.kind,
        state=state,
        label=label,
        detail=plain(detail),
        output=plain(output),
        verified=state == "done" and task.phase is Phase.DONE,
        actions=actions,
        key=task.key,
        wanted=run.wants(task) and task.phase is not Phase.DISCARDED,
        attempts=task.attempts,
        commit=task.commit,
        saved_ref=task.saved_ref if unaccepted else None,
        more_actions=_more_actions(run, task),
        spent=task.spent,
        accepted_at=task.accepted_at,
        working_since=run.effects[task.effect_id].since
        if live and task.effect_id in run.effects
        else None,
        deferred=caveats == ["deferred"],
    )


def _standing(
    run: Run, task: TaskRun, live: bool, waits_for: list[str], activity: str
) -> tuple[TaskState, str, str]:
    if task.verdict:
        if task.verdict.caveats:
            return "warning", "warning", "; ".join(caveat.text for caveat in task.verdict.caveats)
        passed = ", ".join(task.verdict.checks)
        how = f"passed {passed}" if passed else "exited 0" if task.spec.shell else "approved"
        if not passed and task.spec.kind == "agent":
            how = "changed nothing"
        return "done", "verified", f"{task.commit[:7]}, {how}" if task.commit else how
    match task.phase:
        case Phase.TICKED:
            return "done", _NOT_VERIFIED, ""
        case Phase.SKIPPED:
            return "skipped", "skipped", task.reason
        case Phase.DISCARDED:
            return "discarded", "discarded", task.reason
        case Phase.FAILED:
            return "failed", "failed", task.failure
    if run.cancelled or not run.wants(task):
        return "pending", "optional" if task.spec.optional else "open", ""
    if task.entry.proposed and task.effect_id is None:
        return "waiting", EDITED, "An edit to its command, checks or gate waits to be adopted."
    if task.gate:
        return "needs_approval", "needs approval", f"{task.gate.reason} {task.reason}".strip()
    if block := task.block:
        if block.kind == "transient" and block.wake_at:
            return (
                "blocked",
                f"{RETRYING} {task.blocks.count(block.kind)}/{TRANSIENT_TRIES}",
                block.reason,
            )
        return "blocked", "rate-limited" if block.kind == "rate-limit" else "blocked", block.reason
    if task.phase in UNDER_WAY:
        if run.paused is not None and run.rest:
            return "waiting", "paused", ""
        if not live:
            return "waiting", "interrupted", ""
        if task.effect_id is None:
            return "verifying" if task.phase is not Phase.WORK else "waiting", "in the queue", ""
        again = f" (attempt {task.attempts})" if task.attempts > 1 else ""
        state: TaskState = "running" if task.phase is Phase.WORK else "verifying"
        return state, f"{state}{again}", activity
    if task.left_to_a_person:
        return "pending", _LEFT_TO_YOU, ""
    if (run.is_goal(task) or task.role == "reviewer") and is_fixing(run):
        return (
            "waiting",
            "waiting",
            "for the worker to say done" if run.origin.goal else "for a fix",
        )
    if waits_for:
        return "waiting", "waiting", f"for task {', '.join(waits_for[:5])}"
    return "pending", "queued", task.reason


def _actions(run: Run, task: TaskRun) -> tuple[Action, ...]:
    name = task.spec.id
    retry, changes = Action("retry", "Retry", name), Action("diff", "Changes", name)
    skip = () if task.entry.mends or run.is_goal(task) else (_skip(name),)
    if task.phase is Phase.DONE:
        return (changes,)
    if task.phase in (Phase.TICKED, Phase.DISCARDED):
        return ()
    if task.phase is Phase.SKIPPED:
        return (Action("run", "Run", name),)
    if task.phase is Phase.FAILED:
        return (retry, *skip, *((changes,) if task.work else ()))
    if task.entry.proposed and task.effect_id is None:
        return (Action("amend", "Adopt the edit"), *skip)
    if task.gate:
        on_diff = task.gate.kind == "after"
        approve = Action("approve", "Approve", name, task.gate.subject)
        reject = Action("reject", "Reject", name, input=_REASON_TO_REJECT if on_diff else None)
        return (approve, reject, *((changes,) if on_diff else ()), *skip)
    if task.block:
        here = (GO_ON_HERE,) if task.block.kind == "branch" else ()
        return (retry, *here, *skip, Action("pause", "Pause"))
    if run.paused is not None and task.attempts:
        return (retry, *skip)
    if not run.wants(task) and not task.left_to_a_person:
        return (Action("run", "Run", name), *skip)
    return skip


def _more_actions(run: Run, task: TaskRun) -> tuple[Action, ...]:
    has_work = task.phase is Phase.DONE or (task.work is not None and not task.settled)
    return (
        (Action("rollback", "Roll back", task.spec.id),) if has_work and not run.cancelled else ()
    )


def _skip(name: str) -> Action:
    return Action("skip", "Skip", name, input=_REASON_TO_SKIP)
