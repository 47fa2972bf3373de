"""The agents that a person can choose from, and keeping their choice."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from planrun.config.layers import PROJECT_FILE, load_settings, read_toml, user_file
from planrun.errors import PlanrunError
from planrun.runtime.agents.selection import default_agent, how_to_install
from planrun.service import preferences
from planrun.service.plans.lint import project_root
from planrun.service.text import one_line
from planrun.workers.agents.profiles import PROFILES


@dataclass(frozen=True, slots=True)
class AgentOffer:
    name: str
    title: str
    standing: str
    detail: str
    install: str | None
    """The command that installs it, if it is missing."""


def offers(folder: Path) -> list[AgentOffer]:
    """Those that are ready come first."""
    settings = load_settings(project_root(folder / PROJECT_FILE))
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
        if shutil.which(profile.command[0]):
            signs = profile.signs_of_login(os.environ)
            login = f"Seems logged in: {signs}" if signs else f"To log in, {profile.login}"
            found.append(AgentOffer(name, profile.title, standing(name), login, None))
        else:
            advice = how_to_install(profile)
            found.append(AgentOffer(name, profile.title, "not installed", advice, profile.install))
    return sorted(found, key=lambda offer: offer.install is not None)


def choose(folder: Path, name: str) -> Path:
    """Gives the file that it wrote: the user's own, unless the project's would overrule that."""
    names = [offer.name for offer in offers(folder)]
    if name not in names:
        raise PlanrunError(f"There is no agent named `{name}`. Use one of: {', '.join(names)}.")
    project_file = project_root(folder / PROJECT_FILE) / PROJECT_FILE
    file = project_file if "agent" in read_toml(project_file) else user_file()
    preferences.keep_agent(file, name)
    return file
