"""The agents and checks that are here, as `init`, `doctor` and an editor offer and save them."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from planrun.config.layers import PROJECT_FILE, load_settings, read_toml, user_file
from planrun.config.settings import Settings
from planrun.errors import PlanrunError
from planrun.repo.checkout import require_ready
from planrun.repo.queries import git_version
from planrun.runtime.agents.selection import agent_for, default_agent, how_to_install, is_installed
from planrun.runtime.detection import detect
from planrun.runtime.runs.repository import Repository
from planrun.runtime.settings_files import create_project_file, keep_agent
from planrun.service.plans.lint import project_root
from planrun.service.text import one_line
from planrun.workers.agents.profiles import PROFILES


class Observation(NamedTuple):
    level: Literal["ok", "note", "problem"]
    text: str


def init_project(cwd: Path) -> Path:
    """Writes the project's settings file, and gives its path."""
    root = project_root(cwd / PROJECT_FILE)
    path = root / PROJECT_FILE
    if path.exists():
        raise PlanrunError(f"{path} exists already. Edit it, or remove it and try again.")
    agent = default_agent(load_settings(root))
    create_project_file(path, agent.name if agent else None, list(detect(root).commands))
    return path


def examine_setup(cwd: Path) -> Iterator[Observation]:
    if sys.platform == "win32":
        yield Observation("problem", "Plans run on Linux and macOS. On Windows, use WSL.")
    root = project_root(cwd / PROJECT_FILE)
    try:
        yield Observation("ok", git_version(cwd))
        repository = Repository.at(cwd)
        yield Observation("ok", f"Runs would land on {require_ready(repository.checkout)}.")
        repository.all_unfinished()
    except PlanrunError as error:
        yield Observation("problem", str(error))
    try:
        settings = load_settings(root)
    except PlanrunError as error:
        yield Observation("problem", str(error))
        settings = Settings()
    checks = detect(root).commands if settings.checks is None else settings.checks
    if checks:
        yield Observation("ok", f"Checks: {', '.join(checks)}")
    else:
        yield Observation("note", f'No check was found. Add checks = ["..."] to {PROJECT_FILE}.')
    yield from _agents(settings)


def _agents(settings: Settings) -> Iterator[Observation]:
    for name, profile in PROFILES.items():
        if name in settings.agents:
            continue
        if not is_installed(profile.command):
            yield Observation("note", f"{name}: {how_to_install(profile)}")
        elif signs := profile.signs_of_login(os.environ):
            yield Observation("ok", f"{name}: installed, and seems logged in ({signs}).")
        else:
            advice = f"If it needs one, {profile.login}."
            yield Observation("note", f"{name}: installed, with no sign of a login. {advice}")
    for name, defined in settings.agents.items():
        program = defined.command[0]
        if is_installed(defined.command):
            yield Observation("ok", f"{name}: {defined.protocol} agent, `{program}` is there.")
        else:
            advice = "Install it, or mend its `command`."
            yield Observation("problem", f"{name}: `{program}` is not on PATH. {advice}")
    try:
        yield Observation("ok", f"Agent tasks go to {agent_for(settings, 'developer', None).name}.")
    except PlanrunError as error:
        if settings.agent or settings.roles.developer.agent:
            yield Observation("problem", str(error))
        else:
            yield Observation("note", "There is no agent yet, so only shell tasks can run.")


class AgentOffer(NamedTuple):
    name: str
    title: str
    standing: str
    detail: str
    install: str | None
    """The command that installs it, if it is missing."""


def agent_offers(folder: Path) -> list[AgentOffer]:
    """Every agent that is defined or built in, the installed ones first."""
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
    project_file = project_root(folder / PROJECT_FILE) / PROJECT_FILE
    file = project_file if "agent" in read_toml(project_file) else user_file()
    keep_agent(file, name)
    return file
