"""Puts a Python project together, once its manager has given the commands that install it."""

import shlex
from collections.abc import Sequence

from planrun.config.projects.folder import Folder
from planrun.config.projects.model import Project, Step
from planrun.config.projects.python.declared import name_of
from planrun.config.projects.python.linters import as_pre_commit_pins
from planrun.config.projects.python.needs import Needs
from planrun.config.projects.python.tests import is_run_from

_SCRIPTS = ("scripts/", "tools/", "hack/", "ci/")


def python_project(
    needs: Needs,
    commands: Sequence[str],
    source: str = "",
    install: str = "",
    *,
    members: Sequence[Needs] = (),
    root: Folder | None = None,
) -> Project:
    """`install` adds a package to the environment that `commands` make, or that of the `root`."""
    declared, tests = needs.declared, needs.tests
    folder = declared.folder
    setup = [folder.step(command, source) for command in commands]
    setup += _installing_linters([needs, *members], install) if install else ()

    checks, is_loose = [], not (declared.manifest or members or root)
    if tests.command and not (root and is_run_from(root, folder)):
        is_minor = is_loose and not tests.config and _are_beside_the_point(folder, tests.files)
        checks.append(folder.step(tests.command, tests.source, optional=is_minor))
    for linter in needs.linters:
        if install or root or folder.machine.has(linter.package):
            checks.append(folder.step(linter.command, linter.source, optional=True))
    packages = folder.matching("*/__init__.py", "src/*/__init__.py")
    names = {declared.name, *(path.split("/")[-2] for path in packages)} - {"test", "tests"}
    described = (tuple(setup), tuple(checks), tuple(sorted(names)), "python")
    return Project(folder.path, *described, root.path if root else None, is_loose)


def _are_beside_the_point(folder: Folder, tests: list[str]) -> bool:
    """Whether tests with no manifest are only those of a few scripts, beside the real projects."""
    if any(project.has_tests and project.language == "python" for project in folder.inner):
        return True
    is_tested = any(project.has_tests for project in folder.inner)
    has_more = is_tested or folder.has("package.json", "Cargo.toml", "go.mod")
    return bool(has_more) and all(name.startswith(_SCRIPTS) for name in tests)


def _installing_linters(everyone: Sequence[Needs], install: str) -> list[Step]:
    """For those that the project leaves to pre-commit, or to a file of their own."""
    declared = everyone[0].declared
    folder, steps = declared.folder, {}
    listed = (folder.text(name).split("\n") for name in everyone[0].requirement_files)
    there = {name_of(line) for lines in listed for line in lines}
    there |= {name for needs in everyone for name in needs.installed}
    for linter in (linter for needs in everyone for linter in needs.linters):
        if linter.package in there:
            continue
        texts = {name: folder.text(name).split("\n") for name in declared.requirement_files}
        file = next((n for n in texts if linter.package in map(name_of, texts[n])), None)
        wanted = ["-r", file] if file else [as_pre_commit_pins(declared, linter.package)]
        command = f"{install} {shlex.join(wanted)}"
        steps[command] = folder.step(command, file or linter.source, optional=True)
    return list(steps.values())
