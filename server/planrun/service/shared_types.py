"""Types of the layers below that are part of the service's API."""

from planrun.engine.messages.requests import Refusal, Reply
from planrun.engine.messages.values import Spend
from planrun.plan.model import Diagnostic, Group, Risk, Task
from planrun.runtime.plan_file.read import PlanHasErrors

__all__ = ["Diagnostic", "Group", "PlanHasErrors", "Refusal", "Reply", "Risk", "Spend", "Task"]
