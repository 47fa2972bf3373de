"""Gives a task that failed or is stuck another go, with whatever a person has told it."""

from planrun.advice import Advice
from planrun.engine.messages import events as ev
from planrun.engine.messages.conversation import Exchange
from planrun.engine.messages.phases import UNDER_WAY, Phase
from planrun.engine.messages.requests import Refusal, ReplyToWorker
from planrun.engine.rules import checkout, questions
from planrun.engine.state.apply import Change
from planrun.engine.state.run import TaskRun


def is_stuck(task: TaskRun) -> bool:
    """Whether resuming the run tries it again. A question waits for its reply."""
    can_go_on = not (task.question or task.is_with_a_person)
    return can_go_on and (task.phase is Phase.FAILED or task.block is not None)


def try_again(change: Change, task: TaskRun, by: str) -> None:
    if asked := task.question:
        change.emit(ev.Replied(task.key, Exchange(asked.reason, asked.options, "", by)))
    if task.block and task.phase in UNDER_WAY:
        change.emit(ev.TaskBlocked(task.key, None))
    else:
        only_checks = task.spec.kind == "shell" and task.worker_finished and not task.done_by
        to = Phase.VERIFY if only_checks and task.phase is not Phase.SKIPPED else Phase.PENDING
        change.emit(ev.TaskMoved(task.key, to, by=by))
    if task.phase is Phase.FAILED or task.block:
        catch_up(change, task)


def reply(change: Change, request: ReplyToWorker, by: str) -> None:
    task, text = change.run.tasks[request.task], request.text.strip()
    name = f"Task {task.spec.id}"
    if (asked := task.question) is None:
        raise Refusal(f"{name} has no open question. {Advice.TELL_AND_RETRY}")
    if request.subject not in (None, questions.subject(task)):
        raise Refusal(f"{name} has asked something else since. Look at it again, then reply.")
    if not text:
        raise Refusal(f"{name} asks: {questions.with_options(asked)}\n{Advice.GIVE_A_REPLY}")
    change.emit(
        ev.Replied(task.key, Exchange(asked.reason, asked.options, text, by)),
        ev.Noted(f"{name} asked: {asked.reason} Reply from {by}: {text}", task=task.key),
    )
    if change.run.paused is not None:
        change.emit(ev.RunPaused(None))
    catch_up(change, task)


def catch_up(change: Change, task: TaskRun) -> None:
    """The user may have mended the cause on their own branch."""
    if not checkout.sees_users_commits(change.run, task) and change.run.merge != "land":
        change.emit(ev.MergeWanted("catch-up"))
