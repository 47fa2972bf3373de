"""Carries out an action on a run, the same way for every front end."""

from pathlib import Path

from planrun.config.layers import load_settings
from planrun.engine.messages import requests as rq
from planrun.engine.messages.events import Settings
from planrun.engine.messages.values import MAIN_REVIEW
from planrun.engine.state.plan_marks import marked
from planrun.errors import PlanrunError
from planrun.plan.model import Plan
from planrun.repo.queries import committed_text
from planrun.repo.remotes import remotes_for
from planrun.runtime import settings_files
from planrun.runtime.runs.repository import RunHandle
from planrun.service.runs import comments, rollback, send, start, take_over
from planrun.service.view_types import Action
from planrun.service.views.questions import RequestGone, oldest_request

_ON_A_TASK = ("approve", "reject", "skip", "retry", "rollback", "reply", "submit")


def carry_out(handle: RunHandle, action: Action, text: str = "", plan: Plan | None = None) -> None:
    """Returns once the run has acted. `plan` is the text that the action's task id refers to."""
    send.require_may_steer()
    if action.verb in ("approve", "reject") and (ids := requests_meant(handle, action, plan)):
        _permit(handle, action, ids, text)
    elif action.verb in ("approve", "reject") and _is_late(handle, action):
        raise RequestGone
    elif action.verb == "skip" and action.task is not None:
        send.skip_in_run(handle, action.task, text, plan)
    elif action.verb == "rollback" and action.task is not None:
        rollback.roll_back(handle, action.task, plan, action.subject)
    elif action.verb in _ON_A_TASK:
        if action.task is None:
            raise PlanrunError(f"Say which task to {action.verb}, or put the cursor on it.")
        _on_task(handle, action, send.task_key(handle, action.task, plan), text)
    elif action.verb == "comment":
        key = None if action.task is None else send.task_key(handle, action.task, plan)
        comments.add_comment(handle, text, key)
    elif action.verb == "resume":
        start.resume(handle, start.RunOptions(), here=action.option == "here")
    elif action.verb == "land" and action.option == "pr":
        send.send(handle, _for_a_pull_request(handle, action))
    else:
        send.send(handle, _run_request(action, text))


def _for_a_pull_request(handle: RunHandle, action: Action) -> rq.LandRun:
    origin = handle.state.origin
    if not handle.state.ended:
        # Once it is chosen, the run has no other way to land.
        remotes_for(Path(origin.checkout), origin.base_branch)
    committed = committed_text(Path(origin.checkout), "HEAD", origin.plan)
    has_marks = bool(committed) and marked(handle.state, committed) == committed
    return rq.LandRun(action.subject, pull_request=True, ticks_are_committed=has_marks)


def requests_meant(handle: RunHandle, action: Action, plan: Plan | None) -> tuple[str, ...]:
    """The permission requests that an action answers: never one that came after it was shown."""
    run = handle.state
    if action.option == "all":
        if not run.permissions:
            raise PlanrunError("No permission request is waiting. A gate is approved by its task.")
        return tuple(action.subject.split(",") if action.subject else run.permissions)
    if action.subject or not run.permissions or action.task is None:
        return (action.subject,) if action.subject in run.permissions else ()
    if action.task == MAIN_REVIEW and (asked := oldest_request(run, None)):
        return (asked.id,)
    asked = oldest_request(run, send.task_key(handle, action.task, plan))
    return (asked.id,) if asked else ()


def _is_late(handle: RunHandle, action: Action) -> bool:
    """Whether an answer is to something that waits no longer. It must not fall on a newer gate."""
    gates = (task.gate.subject for task in handle.state.tasks.values() if task.gate)
    if not action.subject or action.subject in gates:
        return False
    # The engine checks an approval of a task itself, and can say more about why it is late.
    is_of_a_request = action.option == "always" or bool(handle.state.permissions)
    return action.verb == "reject" or action.task == MAIN_REVIEW or is_of_a_request


def _permit(handle: RunHandle, action: Action, ids: tuple[str, ...], text: str) -> None:
    allowed, always = action.verb == "approve", action.option == "always"
    command = handle.state.permissions[ids[0]].command if always else None
    if always and not command:
        raise PlanrunError("Only a command can be allowed for good. Approve this request once.")
    send.send(handle, rq.Permit(ids, allowed, always, "" if allowed else text))
    if command:
        settings_files.keep_allowed_command(Path(handle.state.origin.home), command)


def _on_task(handle: RunHandle, action: Action, key: str, text: str) -> None:
    match action.verb:
        case "reply":
            send.send(handle, rq.ReplyToWorker(key, action.text or text, action.subject))
            if handle.state.tasks[key].opened_by:
                take_over.hand_back(handle, key)
        case "submit":
            take_over.submit(handle, key)
        case "retry" if handle.state.tasks[key].goes_back_on_retry:
            take_over.hand_back(handle, key)
        case "approve":
            take_over.require_nothing_unsubmitted(handle, key)
            # With no subject, the approval is for what the run last asked.
            gate = handle.state.tasks[key].gate
            send.send(handle, rq.Approve(key, action.subject or (gate.subject if gate else "")))
        case "reject":
            send.send(handle, rq.Reject(key, text))
        case _:
            send.send(handle, rq.Retry(key))


def _run_request(action: Action, text: str) -> rq.Request:
    match action.verb:
        case "pause":
            return rq.Pause()
        case "cancel":
            return rq.Cancel(force=action.option == "force")
        case "land":
            return rq.LandRun(action.subject, pull=action.option == "pull")
        case "amend":
            return rq.Amend()
        case "approval" | "parallel":
            value = (action.option or text).strip()
            flags: Settings = {action.verb: int(value) if value.isdecimal() else value}
            load_settings(None, flags=flags)
            return rq.Tune(flags)
        case "say" if text.strip():
            return rq.Say(text.strip(), from_chat=action.option == "from-chat")
        case "say":
            raise PlanrunError("The instruction is empty. Say what later attempts should be told.")
    raise PlanrunError(f"`{action.verb}` is not something that a run can do.")
