"""Names from the layers below that are part of the service's API."""

from planrun.engine.messages.requests import Refusal, Reply
from planrun.engine.messages.values import AgentOverride, Spend
from planrun.plan.model import Diagnostic, Group, Risk, Task
from planrun.runtime.plan_file.read import PlanHasErrors
from planrun.runtime.runs.repository import Repository, RunHandle
from planrun.store.file_stamps import stamp_of
