"""Which projects' packages some checks depend on."""

import re
from collections.abc import Callable, Sequence

from planrun.config.detect.check_commands import reach_of
from planrun.config.projects.model import Detected, Project
from planrun.engine.messages.check_folders import is_within

_PROGRAMS = {
    "python": re.compile(r"python[\d.]*|pytest|tox|coverage|mypy|uv|poetry|manage\.py"),
    "node": re.compile(r"node|npm|npx|pnpm|yarn|bunx?|tsx|jest|vitest|mocha|tsc|eslint"),
}


def to_set_up(
    detected: Detected,
    checks: Sequence[str],
    read: Callable[[str], str],
    stated: Sequence[str] = (),
) -> dict[Project, bool]:
    """Each project that has a setup, and whether the checks cannot do without that.

    The `stated` checks get what they need, but never make a failed setup hold the run.
    """
    optional = set(detected.commands) - set(detected.tests)
    required = [command for command in checks if command not in optional]
    wants_pytest = "pytest" in reach_of(checks, read).tools
    projects = [p for p in detected.projects if p.setup and (wants_pytest or not p.is_loose)]
    used = {p for p in projects if any(step.command in required for step in p.checks)}
    for call in reach_of(required, read).calls:
        around = [
            project
            for project in projects
            if is_within(call.folder, project.folder)
            if any(map(_PROGRAMS[project.language].fullmatch, (call.program, call.launcher)))
        ]
        used.update(around[-1:])
    is_alone = sum(bool(project.language) for project in detected.projects) == 1
    found = {project: is_alone or project in used for project in projects}
    if "pytest" in reach_of(stated, read).tools:
        return {p: found.get(p, False) for p in detected.projects if p.setup}
    return found
