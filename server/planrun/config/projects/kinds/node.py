"""A package or workspace of npm, pnpm, Yarn or Bun."""

from planrun.config.projects.folder import Folder
from planrun.config.projects.model import Project
from planrun.config.projects.node import workspaces
from planrun.config.projects.node.checks import checks_of
from planrun.config.projects.node.managers import MANIFEST, manager_of


def find(folder: Folder) -> Project | None:
    if not folder.has(MANIFEST):
        return None
    root, package = workspaces.root_of(folder), folder.table(MANIFEST)
    manager = manager_of(root or folder)
    # Its manager will say what is wrong with such a file. Bun even reads one with comments.
    is_unreadable = '"test"' in folder.text(MANIFEST) and not package
    has_needs = is_unreadable or workspaces.needs_of(folder) or workspaces.members_of(folder)
    install = folder.step(manager.install(folder), folder.has(*manager.lock_files) or MANIFEST)
    setup = (install,) if has_needs and not root else ()
    checks = checks_of(folder, root, manager)
    if is_unreadable:
        checks = [folder.step(manager.run("test"), MANIFEST)]
    if not (setup or checks or root):
        return None
    names = (str(package.get("name", "")),)
    return Project(folder.path, setup, tuple(checks), names, "node", root.path if root else None)
