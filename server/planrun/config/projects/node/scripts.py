"""Picks a Node package's checks among its scripts, or else from the tools that it has set up."""

import re
from collections.abc import Iterator

from planrun.config.detect import tools
from planrun.config.detect.check_commands import Reach
from planrun.config.detect.manifests import section
from planrun.config.detect.package_scripts import PACKAGE_MANAGERS, RUN_SEVERAL, scripts_for
from planrun.config.detect.shell_calls import calls_in
from planrun.config.projects.folder import Folder
from planrun.config.projects.model import Step
from planrun.config.projects.node.managers import MANIFEST, Manager
from planrun.config.projects.node.workspaces import test_files

PLACEHOLDER = "no test specified"
_TESTS = ("test", "test:ci", "test:run", "test:once", "test:unit", "test-unit", "tests", "unit")
_LINTS = re.compile(
    r"lint|eslint|check|tsc|types|type-?check|(check|test|lint|ts)[:-](types?|check|lint|format)"
    r"|(lint|format|fmt|prettier|types?)[:-]check"
)
_IN_A_BROWSER = {"playwright", "cypress"}
_TYPE_CHECKERS = {"tsc", "vue-tsc", "tsgo", "svelte-check"}
_WHAT_WATCHES = re.compile(rf" *({tools.WATCH_OPTION.pattern}|(?<=vitest) watch\b| -w(?!\S))")


def scripts_of(folder: Folder) -> dict[str, str]:
    table = section(folder.table(MANIFEST), "scripts")
    return {name: text for name, text in table.items() if isinstance(text, str) and text.strip()}


def test_command(folder: Folder, manager: Manager, installed: set[str]) -> str | None:
    scripts = scripts_of(folder)
    named = [name for name in _TESTS if name in scripts and PLACEHOLDER not in scripts[name]]
    reaches = {name: folder.reach(manager.run(name)) for name in named}
    named = [name for name in named if reaches[name].ends]
    # Tests that need a browser and a server come last.
    for name in sorted(named, key=lambda name: bool(reaches[name].tools & _IN_A_BROWSER)):
        if not any(map(tools.watches, reaches[name].ends)):
            return manager.run(name)
    if named:
        once = _WHAT_WATCHES.sub("", scripts[named[0]])
        once = re.sub(r"\bng test\b", "ng test --watch=false", once)
        is_mended = not any(map(tools.watches, folder.reach(once).ends))
        return once if is_mended else manager.run(named[0])
    if not test_files(folder):
        return None
    runners = (run for run in ("vitest run", "jest") if run.split()[0] in installed)
    return next(runners, "bun test" if manager.name == "bun" else None)


def parts_of(folder: Folder, manager: Manager, test: str) -> list[Step]:
    """A `test` script that only gathers tests and linters is taken apart, as `make check` is."""
    scripts, whole = scripts_of(folder), [folder.step(test, MANIFEST)]
    if test != manager.run("test") or scripts.keys() & {"pretest", "posttest"}:
        return whole
    names = []
    for call in calls_in(scripts["test"], folder.path):
        is_plain = call.program in PACKAGE_MANAGERS | RUN_SEVERAL and not call.assignments
        found = scripts_for(call, folder.tree.read) if is_plain and call.operands else None
        if not (found and found.texts) or found.folder != folder.path or "--" in call.words:
            return whole
        names += found.names[1::3]
    reaches = {manager.run(name): folder.reach(manager.run(name)) for name in names}
    tests = [c for c, reach in reaches.items() if reach.tools & tools.TEST_RUNNERS]
    lints = [c for c, reach in reaches.items() if reach.only_lints and not _builds(reach)]
    if not (tests and lints) or len(tests) + len(lints) < len(reaches):
        return whole
    source = f"{MANIFEST}, part of `{test}`"
    return [folder.step(c, source, optional=c in lints) for c in (*tests, *lints)]


def _builds(reach: Reach) -> bool:
    return any(call.program == "tsc" and "--noEmit" not in call.words for call in reach.ends)


def linters(folder: Folder, manager: Manager, installed: set[str]) -> Iterator[Step]:
    used: set[str] = set()
    for name in filter(_LINTS.fullmatch, scripts_of(folder)):
        reach = folder.reach(manager.run(name))
        changes = any(tools.rewrites_files(c) or tools.watches(c) for c in reach.ends)
        if reach.ends and not changes and reach.tools.isdisjoint(tools.TEST_RUNNERS):
            used |= reach.tools
            yield folder.step(manager.run(name), MANIFEST, optional=True)
    # A script that hands the work to the members of a workspace may run any of these.
    if used & {"turbo", "nx", "lerna", manager.name}:
        return
    if "typescript" in installed and folder.has("tsconfig.json") and not used & _TYPE_CHECKERS:
        program = "vue-tsc" if "vue-tsc" in installed else "tsc"
        # One that only refers to others has no files of its own, and would always pass.
        is_solution = re.search(r'"files"\s*:\s*\[\s*\]', folder.text("tsconfig.json"))
        command = f"{program} -b" if is_solution else f"{program} --noEmit"
        yield folder.step(command, "tsconfig.json", optional=True)
    configs = folder.matching("eslint.config.*", ".eslintrc*")
    if "eslint" in installed and configs and not used & {"eslint", "next lint"}:
        yield folder.step("eslint .", configs[0], optional=True)
    config = folder.has("biome.json", "biome.jsonc")
    if "@biomejs/biome" in installed and config and "biome" not in used:
        yield folder.step("biome lint", config, optional=True)


def is_a_placeholder(command: str, package: str) -> bool:
    """Whether a check is only the script that `npm init` writes, which always fails."""
    runs_it = re.fullmatch(r"(npm|pnpm|yarn)( run)? test|bun run test", command.strip())
    return bool(runs_it) and bool(re.search(rf'"test"\s*:.*{PLACEHOLDER}', package))
