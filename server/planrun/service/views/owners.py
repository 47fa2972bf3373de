"""Who would do each of a plan's tasks."""

from pathlib import Path

from planrun.config.settings import Settings
from planrun.errors import PlanrunError
from planrun.plan.model import Plan, TaskSpec
from planrun.runtime import stored_settings
from planrun.runtime.agents.selection import agent_for
from planrun.service.plans import lint
from planrun.service.repository import RunHandle
from planrun.service.text import one_line


class Owners:
    def __init__(self, plan: Plan, path: Path, handle: RunHandle | None) -> None:
        try:
            if handle:
                self._settings = stored_settings.load(handle.state.settings)
            else:
                self._settings = lint.settings_for(plan, path)
        except PlanrunError:
            self._settings = Settings()
        # Finding an agent searches PATH, which is too slow to do for each task.
        self._agents: dict[tuple[str, str | None], str] = {}

    def of(self, spec: TaskSpec) -> str:
        if spec.kind != "agent":
            return "shell" if spec.kind == "shell" else "you"
        if (spec.role, spec.agent) not in self._agents:
            self._agents[spec.role, spec.agent] = self._agent(spec)
        agent = self._agents[spec.role, spec.agent]
        return agent if spec.role == "developer" else f"{agent} as {spec.role}"

    def _agent(self, spec: TaskSpec) -> str:
        try:
            return one_line(agent_for(self._settings, spec.role, spec).name, 40)
        except PlanrunError:
            return "agent"
