"""A Node package's checks, less what its workspace does for it, and after the builds they need."""

import shlex
from dataclasses import replace

from planrun.config.detect.package_scripts import is_for_members, is_for_named_members
from planrun.config.projects.folder import Folder
from planrun.config.projects.model import Step
from planrun.config.projects.node import scripts, workspaces
from planrun.config.projects.node.managers import MANIFEST, Manager

_RUNS_ALL_MEMBERS = {"turbo", "nx", "lerna", "moon", "wireit"}


def checks_of(folder: Folder, root: Folder | None, manager: Manager) -> list[Step]:
    """`root` is that of its workspace, if it is a member of one."""
    members = workspaces.members_of(folder)
    built = "".join(f"{each} && " for each in _builds(folder, root, members, manager))
    steps = _tests(folder, root, manager, built, has_members=bool(members))
    for step in _linters(folder, root, manager):
        needs_code = _checks_types(step.command)
        steps.append(replace(step, command=built + step.command) if needs_code else step)
    return [step for step in steps if not _only_calls_members(folder, step.command)]


def _tests(
    folder: Folder, root: Folder | None, manager: Manager, built: str, *, has_members: bool
) -> list[Step]:
    # Without a script, a runner of the workspace's would find the members' tests a second time.
    runners = set() if has_members else workspaces.needs_of(folder)
    test = scripts.test_command(folder, manager, runners)
    finds_theirs = has_members and test == "bun test" and any(p.has_tests for p in folder.inner)
    if not test or finds_theirs or (root and _is_run_from(root, folder, manager, test)):
        return []
    if "build" in folder.reach(test).package_scripts:
        built = ""
    elif workspaces.tests_its_build(folder) and not has_members:
        built += f"{manager.run('build')} && "
    parts = scripts.parts_of(folder, manager, test)
    return [
        step if step.optional else replace(step, command=built + step.command) for step in parts
    ]


def _linters(folder: Folder, root: Folder | None, manager: Manager) -> list[Step]:
    installed = workspaces.needs_of(folder) | (workspaces.needs_of(root) if root else set())
    above = [step.command for step in scripts.linters(root, manager, set())] if root else []
    done = {_checks_types(c) for c in above if root and _covers_members(root, manager, c)}
    own = scripts.linters(folder, manager, installed)
    return [step for step in own if _checks_types(step.command) not in done]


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
