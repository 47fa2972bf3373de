"""Any other Python project, also one whose own manager is not installed."""

import shlex

from planrun.config.projects.folder import Folder
from planrun.config.projects.model import Project
from planrun.config.projects.python import workspaces
from planrun.config.projects.python.declared import PYPROJECT, Declared
from planrun.config.projects.python.needs import Needs, needs_of
from planrun.config.projects.python.project import python_project
from planrun.config.projects.python.virtualenv import INSTALL, creation


def find(folder: Folder) -> Project | None:
    declared, needs = Declared(folder), needs_of(folder)
    if root := workspaces.root_of(folder):
        return python_project(needs, [], root=root)
    members = [needs_of(member) for member in workspaces.members_of(folder)]
    if not (declared.manifest or members):
        return _loose_tests(folder, needs)
    # Requirements alone, as for a folder of scripts, are no reason to install anything.
    if folder.path and not needs.tests.files and not declared.is_a_project:
        return None
    wanted = needs.from_files
    packaged = (member.declared for member in members if member.declared.is_packaged)
    local = [*declared.local_packages, *(f"./{folder.way_to(m.folder.path)}" for m in packaged)]
    wanted += [word for path in dict.fromkeys(local) for word in ("-e", path)]
    for each in (needs, *members):
        wanted += [name for group in each.groups for name in each.declared.groups[group]]
        wanted += each.requirements
    extras = f"[{','.join(needs.extras)}]" if needs.extras else ""
    editable = f"{INSTALL} {shlex.join(['-e', f'.{extras}', *declared.pinned(wanted)])}"
    listed = [*declared.dependencies, *(r for name in needs.extras for r in declared.extras[name])]
    plain = f"{INSTALL} {shlex.join(declared.pinned([*listed, *wanted])) or 'pip'}"
    if declared.is_packaged and declared.has_own_package:
        install = editable
    else:
        # With no build system this may be an application, which has only dependencies.
        may_build = "project" in declared.pyproject and declared.has_own_package
        install = f"{editable} || {plain}" if may_build else plain
    commands, source = [creation(declared), install], declared.manifest or PYPROJECT
    return python_project(needs, commands, source, INSTALL, members=members)


def _loose_tests(folder: Folder, needs: Needs) -> Project | None:
    """Tests that no manifest goes with. They use the pytest that is there, if one is."""
    is_django = "manage.py" in needs.tests.command
    if not needs.tests.command or (folder.path and not (needs.tests.config or is_django)):
        return None
    if root := next((p for p in folder.parents() if Declared(p).manifest), None):
        return python_project(needs, [], root=root)
    is_served = any(project.setup and project.language == "python" for project in folder.inner)
    if is_served or is_django or folder.machine.has("pytest"):
        return python_project(needs, [])
    commands = [creation(needs.declared), f"{INSTALL} {shlex.join(needs.requirements)}"]
    return python_project(needs, commands, needs.tests.source, INSTALL)
