"""Chooses the agent for a role from the settings."""

from difflib import get_close_matches

from planrun.config.settings import Settings
from planrun.errors import PlanrunError
from planrun.plan.model import TaskSpec
from planrun.workers.agents import Agent

_HOW_TO_SET_ONE = """\
Name one in planrun.toml:

    agent = "mine"

    [agents.mine]
    protocol = "command"
    command = ["your-agent", "--its-flags"]"""


def agent_for(
    settings: Settings, role: str, spec: TaskSpec | None, fallback: TaskSpec | None = None
) -> Agent:
    """`fallback` is a task whose own agent will do when the settings name none."""
    cast = settings.role(role)
    name = (spec and spec.agent) or cast.agent or settings.agent or (fallback and fallback.agent)
    model = (spec and spec.model) or cast.model or settings.model
    if not name and len(settings.agents) == 1:
        [name] = settings.agents
    if not name:
        who = f"Task {spec.id} has no `shell:` line, so it" if spec else f"The {role}"
        raise PlanrunError(f"{who} needs an agent, and none is set. {_HOW_TO_SET_ONE}")
    if name not in settings.agents:
        nearest = get_close_matches(name, list(settings.agents), n=1)
        hint = f"Did you mean `{nearest[0]}`?" if nearest else _HOW_TO_SET_ONE
        raise PlanrunError(f"There is no agent named `{name}`. {hint}")
    defined = settings.agents[name]
    if defined.protocol != "command":
        raise PlanrunError(f"Agent `{name}` uses ACP, which this version cannot speak.")
    return Agent(name, defined.protocol, tuple(defined.command), model or None)


def has_agent(settings: Settings) -> bool:
    try:
        agent_for(settings, "developer", None)
    except PlanrunError:
        return False
    return True
