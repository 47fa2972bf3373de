"""A Python project or workspace that uv manages."""

import shlex

from planrun.config.detect.manifests import section
from planrun.config.projects.folder import Folder
from planrun.config.projects.model import Project
from planrun.config.projects.python import workspaces
from planrun.config.projects.python.declared import PYPROJECT, Declared, name_of
from planrun.config.projects.python.needs import Needs, needs_of
from planrun.config.projects.python.project import python_project


def find(folder: Folder) -> Project | None:
    if not folder.has(PYPROJECT) or not folder.machine.has("uv"):
        return None
    if root := workspaces.root_of(folder):
        return python_project(needs_of(folder), [], root=root)
    declared = Declared(folder)
    has_settings = "uv" in declared.tool and "project" in declared.pyproject
    if not (folder.has("uv.lock") or has_settings or "workspace" in section(declared.tool, "uv")):
        return None
    members = [needs_of(member) for member in workspaces.members_of(folder)]
    own = needs_of(folder)
    everyone = [own, *members]
    words = ["uv", "sync", *(["--frozen"] if folder.has("uv.lock") else [])]
    words += [*(["--all-packages"] if members else []), *_choices(declared, everyone)]
    commands = [shlex.join(words)]
    listed = {name for needs in everyone for name in needs.installed} | declared.locked.keys()
    if more := dict.fromkeys(
        r for n in everyone for r in n.requirements if name_of(r) not in listed
    ):
        commands.append(f"uv pip install {shlex.join([*own.from_files, *more])}")
    source = folder.has("uv.lock") or PYPROJECT
    return python_project(own, commands, source, "uv pip install", members=members)


def _choices(declared: Declared, everyone: list[Needs]) -> list[str]:
    """The options for the groups and extras, less any that the project says cannot go together."""
    conflicts = str(section(declared.tool, "uv").get("conflicts", ""))
    groups = {group for needs in everyone for group in needs.groups}
    extras = {extra for needs in everyone for extra in needs.extras}
    is_default = "default-groups" not in section(declared.tool, "uv")
    chosen = [("--group", group) for group in sorted(groups - ({"dev"} if is_default else set()))]
    chosen += [("--extra", extra) for extra in sorted(extras)]
    return [word for pair in chosen if repr(pair[1]) not in conflicts for word in pair]
