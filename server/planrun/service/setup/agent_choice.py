"""The agents that are here, as an editor offers them, and the saving of a choice."""

import os
from pathlib import Path
from typing import NamedTuple

from planrun.config.layers import PROJECT_FILE, load_settings, read_toml, user_file
from planrun.errors import PlanrunError
from planrun.runtime.agents.selection import default_agent, how_to_install, is_installed
from planrun.runtime.settings_files import keep_agent
from planrun.service.plans.lint import project_root, root_for
from planrun.service.text import one_line
from planrun.workers.agents.profiles import PROFILES


class AgentOffer(NamedTuple):
    name: str
    title: str
    standing: str
    detail: str
    install: str | None
    """The command that installs it, if it is missing."""


def agent_offers(folder: Path) -> list[AgentOffer]:
    """Every agent that is defined or built in, the installed ones first."""
    settings = load_settings(_root(folder))
    current = default_agent(settings)

    def standing(name: str) -> str:
        return "in use" if current and current.name == name else "ready"

    found = [
        AgentOffer(name, one_line(name), standing(name), one_line(" ".join(own.command)), None)
        for name, own in settings.agents.items()
    ]
    for name, profile in PROFILES.items():
        if name in settings.agents:
            continue
        if is_installed(profile.command):
            signs = profile.signs_of_login(os.environ)
            login = f"Seems logged in: {signs}" if signs else f"To log in, {profile.login}"
            found.append(AgentOffer(name, profile.title, standing(name), login, None))
        else:
            advice = how_to_install(profile)
            found.append(AgentOffer(name, profile.title, "not installed", advice, profile.install))
    return sorted(found, key=lambda offer: offer.install is not None)


def choose_agent(folder: Path, name: str) -> Path:
    """Saves the choice in the user's settings, or the project's if those set it. Gives the file."""
    names = [offer.name for offer in agent_offers(folder)]
    if name not in names:
        raise PlanrunError(f"There is no agent named `{name}`. Use one of: {', '.join(names)}.")
    project_file = _root(folder) / PROJECT_FILE
    file = project_file if "agent" in read_toml(project_file) else user_file()
    keep_agent(file, name)
    return file


def _root(place: Path) -> Path:
    """`place` is a folder, or the plan that lacked an agent."""
    return root_for(place) if place.is_file() else project_root(place / PROJECT_FILE)
