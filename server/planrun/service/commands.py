"""Carries out an action on a run, the same way for every front end."""

from pathlib import Path

from planrun.config.layers import load_settings
from planrun.engine import requests as rq
from planrun.errors import PlanrunError
from planrun.plan.model import Plan
from planrun.service import preferences, starting, steering
from planrun.service.permission_views import REVIEW, oldest_request
from planrun.service.repository import RunHandle
from planrun.service.views import Action

_ON_A_TASK = ("approve", "reject", "skip", "retry", "rollback")
_ON_THE_RUN = ("pause", "resume", "cancel", "land", "amend", "say", "approval")
VERBS = (*_ON_A_TASK, *_ON_THE_RUN)


def carry_out(handle: RunHandle, action: Action, text: str = "", plan: Plan | None = None) -> None:
    """Returns once the run has acted. `plan` is the text that the action's task id refers to."""
    steering.require_may_steer()
    if action.verb in ("approve", "reject") and (ids := _requests_meant(handle, action, plan)):
        _permit(handle, action, ids, text)
    elif action.verb in _ON_A_TASK:
        if action.task is None:
            raise PlanrunError(f"Say which task to {action.verb}, or put the cursor on it.")
        _on_task(handle, action, steering.task_key(handle, action.task, plan), text, plan)
    elif action.verb == "resume":
        starting.resume(handle, starting.Options(), here=action.option == "here")
    else:
        steering.send(handle, _run_request(action, text))


def _requests_meant(handle: RunHandle, action: Action, plan: Plan | None) -> tuple[str, ...]:
    """An answer goes to what the person was shown, never to a request that has come since."""
    run = handle.state
    if action.option == "all":
        if not run.permissions:
            raise PlanrunError("No permission request is waiting. A gate is approved by its task.")
        return tuple(action.subject.split(",") if action.subject else run.permissions)
    if action.subject or not run.permissions or action.task is None:
        return (action.subject,) if action.subject in run.permissions else ()
    if action.task == REVIEW and (asked := oldest_request(run, None)):
        return (asked.id,)
    asked = oldest_request(run, steering.task_key(handle, action.task, plan))
    return (asked.id,) if asked else ()


def _permit(handle: RunHandle, action: Action, ids: tuple[str, ...], text: str) -> None:
    allowed, always = action.verb == "approve", action.option == "always"
    command = handle.state.permissions[ids[0]].command if always else None
    if always and not command:
        raise PlanrunError("Only a command can be allowed for good. Approve this request once.")
    steering.send(handle, rq.Permit(ids, allowed, always, "" if allowed else text))
    if command:
        preferences.keep_allowed_command(Path(handle.state.origin.home), command)


def _on_task(handle: RunHandle, action: Action, key: str, text: str, plan: Plan | None) -> None:
    match action.verb:
        case "approve":
            steering.approve(handle, key, action.subject)
        case "reject":
            steering.send(handle, rq.Reject(key, text))
        case "skip":
            steering.send(handle, rq.SkipTask(key, text or steering.NO_REASON))
        case "retry":
            steering.send(handle, rq.Retry(key))
        case _:
            _roll_back(handle, action.task or "", key, plan)


def _roll_back(handle: RunHandle, name: str, key: str, plan: Plan | None) -> None:
    """In whichever of the plan's runs did the task."""
    repository = handle.repository
    if not handle.state.tasks[key].attempts:
        for earlier in (repository.run(listed.id) for listed in repository.listed(handle.plan)):
            its_key = steering.known_key(earlier, name, plan)
            if its_key and earlier.state.tasks[its_key].landed:
                handle, key = earlier, its_key
                break
    if (unfinished := repository.unfinished(handle.plan)) and unfinished.id != handle.id:
        raise PlanrunError(
            f"An earlier run did task {name}. Finish or cancel {unfinished.id} first."
        )
    steering.send(handle, rq.Rollback(key))
    steering.until_at_rest(handle)
    if handle.state.remark:
        raise PlanrunError(handle.state.remark)


def _run_request(action: Action, text: str) -> rq.Request:
    match action.verb:
        case "pause":
            return rq.Pause()
        case "cancel":
            return rq.Cancel(force=action.option == "force")
        case "land":
            return rq.LandRun()
        case "amend":
            return rq.Amend()
        case "approval":
            flags = {"approval": action.option or text}
            load_settings(None, flags=flags)
            return rq.Tune(flags)
        case "say" if text.strip():
            return rq.Say(text.strip())
        case "say":
            raise PlanrunError("The instruction is empty. Say what later attempts should be told.")
    raise PlanrunError(f"`{action.verb}` is not something that a run can do.")
