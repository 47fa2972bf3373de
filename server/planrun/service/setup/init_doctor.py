"""`init` and `doctor`: what this machine and project have, and how to mend what they lack."""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from planrun.config.detect.checks import detect_checks
from planrun.config.layers import PROJECT_FILE, load_settings
from planrun.config.settings import Settings
from planrun.errors import PlanrunError
from planrun.repo.queries import git_version
from planrun.repo.readiness import require_ready
from planrun.runtime.agents.selection import agent_for, default_agent, how_to_install, is_installed
from planrun.runtime.settings_files import create_project_file
from planrun.service.plans.lint import project_root
from planrun.service.repository import Repository
from planrun.workers.agents.profiles import PROFILES


@dataclass(frozen=True, slots=True)
class Observation:
    level: Literal["ok", "note", "problem"]
    text: str


def init_project(cwd: Path) -> Path:
    """Writes the project's settings file, and gives its path."""
    root = project_root(cwd / PROJECT_FILE)
    path = root / PROJECT_FILE
    if path.exists():
        raise PlanrunError(f"{path} exists already. Edit it, or remove it and try again.")
    agent = default_agent(load_settings(root))
    create_project_file(path, agent.name if agent else None, list(detect_checks(root)))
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
    checks = detect_checks(root) if settings.checks is None else settings.checks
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
            yield Observation(
                "note",
                f"{name}: installed, with no sign of a login. If it needs one, {profile.login}.",
            )
    for name, defined in settings.agents.items():
        program = defined.command[0]
        if is_installed(defined.command):
            yield Observation("ok", f"{name}: {defined.protocol} agent, `{program}` is there.")
        else:
            yield Observation(
                "problem", f"{name}: `{program}` is not on PATH. Install it, or mend its `command`."
            )
    try:
        yield Observation("ok", f"Agent tasks go to {agent_for(settings, 'developer', None).name}.")
    except PlanrunError as error:
        if settings.agent or settings.roles.developer.agent:
            yield Observation("problem", str(error))
        else:
            yield Observation("note", "There is no agent yet, so only shell tasks can run.")
