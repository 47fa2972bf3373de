"""A Python project that Poetry manages."""

import shlex

from planrun.config.detect.manifests import section
from planrun.config.projects.folder import Folder
from planrun.config.projects.model import Project
from planrun.config.projects.python.declared import PYPROJECT, Declared, name_of
from planrun.config.projects.python.needs import needs_of
from planrun.config.projects.python.project import python_project
from planrun.config.projects.python.virtualenv import INSTALL, creation


def find(folder: Folder) -> Project | None:
    declared = Declared(folder)
    is_poetrys = folder.has("poetry.lock") or "poetry" in declared.tool
    if not is_poetrys or not folder.machine.has("poetry"):
        return None
    needs, poetry = needs_of(folder), section(declared.tool, "poetry")
    words = ["poetry", "install", "--no-interaction"]
    for group in needs.groups:
        words += ["--with", group] if section(poetry, "group", group).get("optional") else []
    for extra in needs.extras:
        words += ["--extras", extra]
    words += [] if declared.has_own_package else ["--no-root"]
    # Poetry installs into an active environment, which must not be the user's conda or system one.
    commands = [creation(declared), f'VIRTUAL_ENV="$PWD/.venv" {shlex.join(words)}']
    if more := [each for each in needs.requirements if name_of(each) not in declared.locked]:
        commands.append(f"{INSTALL} {shlex.join([*needs.from_files, *more])}")
    return python_project(needs, commands, folder.has("poetry.lock") or PYPROJECT, INSTALL)
