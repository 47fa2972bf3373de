"""A package or workspace of npm, pnpm, Yarn or Bun."""

import shlex
from dataclasses import replace

from planrun.config.detect.package_scripts import is_for_members, is_for_named_members
from planrun.config.projects.folder import Folder
from planrun.config.projects.model import Project
from planrun.config.projects.node import scripts, workspaces
from planrun.config.projects.node.managers import MANIFEST, Manager, manager_of

_RUNS_ALL_MEMBERS = {"turbo", "nx", "lerna", "moon", "wireit"}


def find(folder: Folder) -> Project | None:
    if not folder.has(MANIFEST):
        return None
    root = workspaces.root_of(folder)
    manager, members = manager_of(root or folder), workspaces.members_of(folder)
    if '"test"' in folder.text(MANIFEST) and not folder.table(MANIFEST):
        # Its manager will say what is wrong with the file. Bun even reads one with comments.
        install, run = (
            folder.step(c, MANIFEST) for c in (manager.install(folder), manager.run("test"))
        )
        return Project(folder.path, () if root else (install,), (run,), (), "node")
    installed = workspaces.needs_of(folder) | (workspaces.needs_of(root) if root else set())
    setup = []
    if not root and (installed or members):
        setup.append(
            folder.step(manager.install(folder), folder.has(*manager.lock_files) or MANIFEST)
        )

    # Without a script, a runner of the workspace's would find the members' tests a second time.
    own_runners = set() if members else workspaces.needs_of(folder)
    test = scripts.test_command(folder, manager, own_runners)
    if members and test == "bun test" and any(p.has_tests for p in folder.inner):
        test = None
    checks = list(scripts.linters(folder, manager, installed))
    if root:
        above = (step.command for step in scripts.linters(root, manager, set()))
        done = {_checks_types(each) for each in above if _covers_members(root, manager, each)}
        checks = [step for step in checks if _checks_types(step.command) not in done]
    built = "".join(f"{each} && " for each in _builds(folder, root, members, manager))
    checks = [
        replace(s, command=built + s.command) if _checks_types(s.command) else s for s in checks
    ]
    if test and not (root and _is_run_from(root, folder, manager, test)):
        builds_itself = "build" in folder.reach(test).package_scripts
        own = workspaces.tests_its_build(folder) and not members
        first = f"{built}{manager.run('build')} && " if own else built
        checks[:0] = (
            step if builds_itself or step.optional else replace(step, command=first + step.command)
            for step in scripts.parts_of(folder, manager, test)
        )
    checks = [step for step in checks if not _only_calls_members(folder, step.command)]
    if not (setup or checks or root):
        return None
    name = str(folder.table(MANIFEST).get("name", ""))
    installed_by = root.path if root else None
    return Project(folder.path, tuple(setup), tuple(checks), (name,), "node", installed_by)


def _only_calls_members(folder: Folder, command: str) -> bool:
    """Those members have checks of their own, whose scripts can be read."""
    ends = [call for call in folder.reach(command).ends if "build" not in call.words]
    return bool(ends) and all(map(is_for_named_members, ends))


def _checks_types(command: str) -> bool:
    return "type" in command or "tsc" in command


def _hands_on(root: Folder, manager: Manager, script: str) -> bool:
    """Whether the root's script runs the members' scripts."""
    ends = root.reach(manager.run(script)).ends if script in scripts.scripts_of(root) else []
    return any(
        call.program in _RUNS_ALL_MEMBERS
        or (is_for_members(call) and not is_for_named_members(call))
        for call in ends
    )


def _covers_members(root: Folder, manager: Manager, command: str) -> bool:
    """A linter at the root reads all files, but tsc only those that its settings name."""
    if _hands_on(root, manager, command.split()[-1]):
        return True
    return not (_only_calls_members(root, command) or _checks_types(command))


def _is_run_from(root: Folder, member: Folder, manager: Manager, test: str) -> bool:
    """Whether the root's tests include the member's `test`."""
    command = scripts.test_command(root, manager, set())
    if not command or command == "bun test":
        return False
    if _hands_on(root, manager, command.split()[-1]):
        return command == test
    ends = root.reach(command).ends
    finds_all = any(c.program in ("jest", "vitest") and set(c.operands) <= {"run"} for c in ends)
    configs = root.matching("jest.config.*", "vite*.config.*", "vitest.workspace.*")
    has_projects = any("workspace" in name or "projects" in root.text(name) for name in configs)
    return finds_all and (has_projects or "test" not in scripts.scripts_of(member))


def _builds(
    folder: Folder, root: Folder | None, members: list[Folder], manager: Manager
) -> list[str]:
    """The commands that build the members which its checks import."""
    if root:
        places = (folder.way_to(each.path) for each in workspaces.to_build_for(folder, root))
        return [f"(cd {shlex.quote(place)} && {manager.run('build')})" for place in places]
    own = scripts.scripts_of(folder)
    # These build what a task depends on by themselves.
    if "build" not in own or _RUNS_ALL_MEMBERS & set(own.get("test", "").split()):
        return []
    needed = {name for member in members for name in workspaces.needs_of(member)}
    unbuilt = (member for member in members if workspaces.output_folder(member))
    return (
        [manager.run("build")]
        if any(str(m.table(MANIFEST).get("name")) in needed for m in unbuilt)
        else []
    )
