"""Carries out an action on a run, the same way for every front end."""

from planrun.engine import requests as rq
from planrun.errors import PlanrunError
from planrun.plan.model import Plan
from planrun.service import steering
from planrun.service.repository import RunHandle
from planrun.service.views import Action

_ON_A_TASK = ("approve", "reject", "skip", "retry")
_ON_THE_RUN = ("pause", "resume", "cancel", "land", "amend")
VERBS = (*_ON_A_TASK, *_ON_THE_RUN)


def carry_out(handle: RunHandle, action: Action, text: str = "", plan: Plan | None = None) -> None:
    """Returns once the run has acted. `plan` is the text that the action's task id refers to."""
    steering.require_may_steer()
    key = ""
    if action.verb in _ON_A_TASK:
        if action.task is None:
            raise PlanrunError(f"Say which task to {action.verb}, or put the cursor on it.")
        key = steering.task_key(handle, action.task, plan)
    match action.verb:
        case "approve":
            steering.approve(handle, key, action.subject)
        case "reject":
            steering.send(handle, rq.Reject(key, text))
        case "skip":
            steering.send(handle, rq.SkipTask(key, text or steering.NO_REASON))
        case "retry":
            steering.send(handle, rq.Retry(key))
        case "pause":
            steering.send(handle, rq.Pause())
        case "resume":
            steering.send(handle, rq.Continue())
        case "cancel":
            steering.send(handle, rq.Cancel(force=action.option == "force"))
        case "land":
            steering.send(handle, rq.LandRun())
        case "amend":
            steering.send(handle, rq.Amend())
        case _:
            raise PlanrunError(f"`{action.verb}` is not something that a run can do.")
