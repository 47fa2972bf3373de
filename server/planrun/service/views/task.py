"""A task's state, its wording, and the actions that make sense for it now."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from planrun.engine.commands.take_over import why_not_open
from planrun.engine.messages.phases import UNDER_WAY, Phase
from planrun.engine.rules import doubts, kept, repeats
from planrun.engine.rules.backoff import TRANSIENT_TRIES
from planrun.engine.rules.evidence import Evidence, evidence_of
from planrun.engine.rules.questions import subject as question_subject
from planrun.engine.rules.questions import with_options
from planrun.engine.run_kinds import kind_of
from planrun.engine.scheduling import conflicts
from planrun.engine.scheduling.fix_tasks import is_fixing
from planrun.engine.state.run import Run, TaskRun
from planrun.plan.model import Task, TaskSpec
from planrun.service.evidence.wording import claim_of
from planrun.service.text import one_line, plain
from planrun.service.view_types import Action, HeldBy, Input, TaskState, TaskView
from planrun.service.views import questions
from planrun.service.views.doubts import SHOW_DOUBTS
from planrun.workers.process.terminal import drawn

_REASON_TO_SKIP = Input("Why skip this task?")
_REASON_TO_REJECT = Input("What is wrong with the changes? A retry is told this.")
_REPLY = Input("Your reply. The worker goes on with it.", required=True)
_OPTION_WIDTH = 40
GO_ON_HERE = Action("resume", "Go on on this branch", option="here")
_NOT_VERIFIED = "ticked, not verified"
_LEFT_TO_YOU = "left to you"
RAN = "ran, not ticked"
ROLLED_BACK = "rolled back"


class _Status(NamedTuple):
    state: TaskState
    label: str
    detail: str = ""
    held_by: HeldBy | None = None


def of_file(task: Task) -> TaskView:
    """The view of a task from the plan's text alone."""
    return _of_text(task.spec, task.done, task.skip)


@lru_cache(maxsize=4096)
def _of_text(spec: TaskSpec, done: bool, skipped_because: str | None) -> TaskView:
    left_to_you = spec.kind == "manual" and spec.role != "human"
    label = _LEFT_TO_YOU if left_to_you else "optional" if spec.optional else "open"
    view = TaskView(
        spec.id, one_line(spec.title), spec.kind, "pending", label, optional=spec.optional
    )
    run, skip = Action("run", "Run", spec.id), _skip(spec.id)
    if done:
        return replace(view, state="done", label=_NOT_VERIFIED)
    if skipped_because:
        reason = one_line(skipped_because)
        return replace(view, state="skipped", label="skipped", detail=reason, actions=(run,))
    return replace(view, actions=(skip,) if left_to_you else (run, skip))


def of_run(run: Run, task: TaskRun, *, live: bool, waits_for: list[str], activity: str) -> TaskView:
    """`live` says whether a controller is there, without which nothing is shown as working."""
    evidence = evidence_of(run, task)
    status = _accepted(evidence) if evidence else _status(run, task, live, waits_for, activity)
    output = task.block.detail if task.block else task.failure_detail
    output = drawn(output) if status.state in ("failed", "blocked") else ""
    if task.gate and task.gate.kind == "manual":
        output = questions.for_a_person(run, task)
    actions = () if run.cancelled else _actions(run, task)
    if live and (asked := questions.oldest_request(run, task.key)):
        wording, output = questions.request_wording(asked), questions.request_diff(asked)
        status = _Status("needs_approval", "needs permission", wording, "permission")
        actions = questions.request_actions(run, asked, task.spec.id)
    unaccepted = task.phase is not Phase.DONE and task.effect_id is None
    begun = None if task.effect_id is None else run.effects.get(task.effect_id)
    has_work = task.phase is Phase.DONE or (task.work is not None and not task.settled)
    more = [Action("rollback", "Roll back", task.spec.id)] * (has_work and not task.entry.conflict)
    may_open = run.has_to_do(task) and not waits_for and why_not_open(run, task) is None
    if may_open and all(action.verb != "open" for action in actions):
        more.append(Action("open", "Open", task.spec.id))
    asks = None if run.cancelled else task.question
    return TaskView(
        id=task.spec.id,
        title=one_line(task.spec.title),
        kind=task.spec.kind,
        state=status.state,
        label=status.label,
        detail=plain(status.detail),
        output=plain(output),
        evidence=evidence,
        held_by=status.held_by,
        kept=tuple(
            plain(kept.describe(each, kept.FILES_NAMED)) for each in kept.of_task(run, task)
        ),
        passed_over=task.passed_over,
        rolled_back=task.rolled_back,
        optional=task.spec.optional,
        actions=actions,
        key=task.key,
        wanted=run.wants(task) and task.phase is not Phase.DISCARDED,
        attempts=task.attempts,
        commit=task.commit,
        saved_ref=task.saved_ref if unaccepted else None,
        more_actions=() if run.cancelled else tuple(more),
        spent=task.spent,
        accepted_at=task.accepted_at,
        working_since=begun.since if live and begun else None,
        question=plain(asks.reason) if asks else None,
        options=tuple(map(plain, asks.options)) if asks else (),
    )


def _accepted(evidence: Evidence) -> _Status:
    return _Status("warning" if evidence.caveats else "done", *claim_of(evidence))


def _status(run: Run, task: TaskRun, live: bool, waits_for: list[str], activity: str) -> _Status:
    match task.phase:
        case Phase.TICKED if task.passed_over:
            # Whoever ticks a task that has failed most likely did it. Any other was simply not run.
            detail = "The run passed it over, and nothing has checked it."
            return _Status("done" if task.attempts else "skipped", "ticked by hand", detail)
        case Phase.TICKED if run.carries_over(task):
            return _Status("done", "done before", "An earlier run did it.")
        case Phase.TICKED if repeats.is_left_out(run, task):
            return _Status("pending", RAN, "An earlier run did it, so this one does not repeat it.")
        case Phase.TICKED:
            return _Status("done", _NOT_VERIFIED)
        case Phase.SKIPPED:
            return _Status("skipped", "skipped", task.reason)
        case Phase.DISCARDED:
            return _Status("discarded", "discarded", task.reason)
        case Phase.FAILED:
            yours = "your submission failed" if task.done_by else "failed, with you"
            return _Status("failed", yours if task.opened_by else "failed", task.failure)
    if task.rolled_back and (run.cancelled or run.paused is not None or not run.wants(task)):
        return _Status("pending", ROLLED_BACK, "Its work was taken back.")
    if run.cancelled or not run.wants(task):
        return _Status("pending", "optional" if task.spec.optional else "open")
    if task.entry.proposed and task.effect_id is None:
        detail = "An edit to its command, checks or gate waits to be adopted."
        return _Status("waiting", "edited", detail, "edit")
    if task.is_with_a_person and not (task.gate or task.question):
        return _Status(
            "waiting", "with you", "You have taken it over. Submit it when done.", "person"
        )
    if task.gate:
        return _Status("needs_approval", "needs approval", questions.gate_wording(task))
    if asked := task.question:
        return _Status("blocked", "has a question", with_options(asked))
    if block := task.block:
        if block.kind == "transient" and block.wake_at:
            label = f"retrying {task.blocks.count(block.kind)}/{TRANSIENT_TRIES}"
            return _Status("blocked", label, block.reason, "retry")
        label = "rate-limited" if block.kind == "rate-limit" else "blocked"
        return _Status("blocked", label, block.reason)
    if task.phase in UNDER_WAY:
        if run.paused is not None and run.rest:
            return _Status("waiting", "paused")
        if not live:
            # A run that has come to rest needs no controller.
            return _Status("waiting", "waiting" if run.rest else "interrupted")
        if task.effect_id is None:
            return _Status("waiting" if task.phase is Phase.WORK else "verifying", "in the queue")
        again = f" (attempt {task.attempts})" if task.attempts > 1 else ""
        state: TaskState = "running" if task.phase is Phase.WORK else "verifying"
        return _Status(state, f"{state}{again}", activity)
    if task.left_to_a_person:
        return _Status("pending", _LEFT_TO_YOU)
    if kind_of(run).waits_for_fixes(task) and is_fixing(run):
        return _Status("waiting", "waiting", f"for {kind_of(run).fix_awaited}")
    if (conflict := conflicts.open_fix(run)) and conflict is not task:
        return _Status("waiting", "waiting", f"for task {conflict.spec.id}")
    if waits_for:
        return _Status("waiting", "waiting", f"for task {', '.join(waits_for[:5])}")
    return _Status("pending", "queued", task.reason)


def _actions(run: Run, task: TaskRun) -> tuple[Action, ...]:
    name, usual = task.spec.id, _usual_actions(run, task)
    if task.opened_by and not task.entry.proposed:
        own = (Action("submit", "Submit", name), Action("open", "Open", name))
        if task.gate or task.question:
            return (*usual, *own)
        if not task.is_with_a_person:
            return usual
        back = [Action("retry", "Hand back", name)] * (task.spec.kind != "manual")
        return (*own, *back, *(action for action in usual if action.verb in ("skip", "diff")))
    is_stuck = task.phase is Phase.FAILED or (task.gate is not None and task.gate.kind == "manual")
    if is_stuck and why_not_open(run, task) is None:
        return (*usual, Action("open", "Open", name))
    return usual


def _usual_actions(run: Run, task: TaskRun) -> tuple[Action, ...]:
    name = task.spec.id
    retry, changes = Action("retry", "Retry", name), Action("diff", "Changes", name)
    skip = () if kind_of(run).why_not_skip(task) else (_skip(name),)
    if task.phase is Phase.DONE:
        return (changes,)
    if repeats.is_left_out(run, task) or run.carries_over(task):
        return (Action("run", "Run again", name),)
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
        why = _REASON_TO_REJECT if on_diff else None
        reject = Action("reject", "Reject", name, task.gate.subject, why)
        in_doubt = on_diff and any(other is task for other, _ in doubts.at_gates(run))
        return (approve, reject, *[changes] * on_diff, *[SHOW_DOUBTS] * in_doubt, *skip)
    if asked := task.question:
        reply = Action("reply", "Reply", name, question_subject(task), _REPLY)
        options = (
            replace(reply, title=f"Reply: {one_line(each, _OPTION_WIDTH)}", input=None, text=each)
            for each in asked.options
        )
        return (reply, *options, *skip, *((changes,) if task.work else ()))
    if task.block and task.block.kind == "no-developer":
        return (Action("open", "Open", name), *skip)
    if task.block:
        here = (GO_ON_HERE,) if task.block.kind == "branch" else ()
        return (retry, *here, *skip, Action("pause", "Pause"))
    if run.paused is not None and task.attempts:
        return (retry, *skip)
    if not run.wants(task) and not task.left_to_a_person:
        return (Action("run", "Run", name), *skip)
    return skip


def _skip(name: str) -> Action:
    return Action("skip", "Skip", name, input=_REASON_TO_SKIP)
