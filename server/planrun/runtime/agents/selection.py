"""Chooses the agent for a role from the settings, and from what is installed."""

import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from difflib import get_close_matches

from planrun.advice import Advice
from planrun.config.settings import Settings
from planrun.engine.messages.values import MAIN_REVIEW, READ_ONLY_ROLES, AgentOverride
from planrun.errors import PlanrunError
from planrun.plan.model import TaskSpec
from planrun.workers.agents.profiles import PROFILES, Agent, Profile

_USUAL = AgentOverride()


class NoUsableAgent(PlanrunError):
    """No agent is chosen, or the chosen one is unknown or not installed."""


def agent_for(
    settings: Settings,
    role: str,
    spec: TaskSpec | None,
    fallback: TaskSpec | None = None,
    override: AgentOverride = _USUAL,
) -> Agent:
    """The agent for a role or task. If the settings name none, `fallback`'s own will do."""
    role_settings = settings.role(role)
    for_role = role_settings.agent or settings.agent
    usual = (spec and spec.agent) or for_role or (fallback and fallback.agent)
    name = override.agent or usual or _only_choice(settings)
    model = (spec and spec.model) or role_settings.model or settings.model
    # One agent's model means nothing to another.
    model = override.model or (None if usual and name != usual else model) or None
    if not name:
        who = f"Task {spec.id} has no `shell:` line, so it" if spec else f"The {role}"
        raise NoUsableAgent(
            f"{who} needs an agent, and none is set or installed. {_how_to_get_one()}"
        )
    if defined := settings.agents.get(name):
        profile = PROFILES.get(name) if defined.protocol == "acp" else None
        return Agent(name, defined.protocol, tuple(defined.command), model, profile)
    if name not in PROFILES:
        known = [*settings.agents, *PROFILES]
        nearest = get_close_matches(name, known, n=1)
        hint = f"Did you mean `{nearest[0]}`?" if nearest else f"Use one of: {', '.join(known)}."
        raise NoUsableAgent(f"There is no agent named `{name}`. {hint}")
    profile = PROFILES[name]
    if not is_installed(profile.command):
        raise NoUsableAgent(how_to_install(profile))
    return Agent(name, "acp", profile.command, model, profile)


def reviewer_for(
    settings: Settings,
    name: str,
    place: int,
    fallback: TaskSpec | None,
    override: AgentOverride = _USUAL,
) -> Agent:
    """The agent for the reviewer `name`: its own if `place` is 0, else that fallback."""
    own, further = settings.reviewer(name), settings.reviewers.get(name)
    if not override.agent:
        if 0 < place <= len(own.fallbacks):
            override = AgentOverride(own.fallbacks[place - 1], override.model)
        elif further and further.command:
            return Agent(name, "command", tuple(further.command), override.model or own.model)
        elif further:
            override = AgentOverride(own.agent, override.model or own.model)
    return agent_for(settings, "reviewer", None, fallback, override)


def require_agents(settings: Settings, specs: Iterable[TaskSpec]) -> None:
    """Raises if a task or a required review has no agent, before any work begins."""
    by_agents = [spec for spec in specs if spec.kind == "agent" and not spec.checkpoint]
    for spec in by_agents:
        agent_for(settings, spec.role, spec)
    writer = next((spec for spec in by_agents if spec.role not in READ_ONLY_ROLES), None)
    if writer and settings.review != "off":
        for name in (MAIN_REVIEW, *(n for n, r in settings.reviewers.items() if r.required)):
            _require_reviewer(settings, name, writer)


def _require_reviewer(settings: Settings, name: str, writer: TaskSpec) -> None:
    for place in range(len(settings.reviewer(name).fallbacks), 0, -1):
        with suppress(PlanrunError):
            reviewer_for(settings, name, place, writer)
            return
    reviewer_for(settings, name, 0, writer)


def default_agent(settings: Settings) -> Agent | None:
    try:
        return agent_for(settings, "developer", None)
    except PlanrunError:
        return None


def how_to_install(profile: Profile) -> str:
    if profile.companion and shutil.which(profile.companion):
        missing = f"You have `{profile.companion}`, but planrun speaks to it through an ACP adapter"
    else:
        missing = f"{profile.title} is not installed (`{profile.command[0]}` is not on PATH)"
    return f"{missing}. Install it: {profile.install}"


def _only_choice(settings: Settings) -> str | None:
    """The one agent that the settings define, or else the first that is installed."""
    if len(settings.agents) == 1:
        return next(iter(settings.agents))
    installed = (name for name, profile in PROFILES.items() if is_installed(profile.command))
    return next(installed, None)


def _how_to_get_one() -> str:
    for profile in PROFILES.values():
        if profile.companion and shutil.which(profile.companion):
            return how_to_install(profile)
    return (
        f"{Advice.GET_AN_AGENT} For any other program, set `agent` in "
        'planrun.toml to a name, and give `[agents.NAME]` a `command = ["program", "argument"]`.'
    )


def is_installed(command: Sequence[str]) -> bool:
    return shutil.which(command[0]) is not None
