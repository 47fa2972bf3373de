"""Finds changes to the files that configure a check, as opposed to the files it tests."""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from fnmatch import fnmatchcase

from planrun.config.detect import justfile, makefile
from planrun.config.detect.check_commands import reach_of
from planrun.config.detect.manifests import parse_table, section

ChangeTest = Callable[[str, str], bool]
"""Given a file's text before and after, says whether the change bears on a check."""

_PYTEST_HOOK = re.compile(r"(?m)^.*\b(collect_ignore\w*|pytest_plugins|def pytest_\w+|exit\().*$")
_CONFIGS = {
    "pytest": ("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"),
    "tox": ("tox.ini",),
    "nox": ("noxfile.py",),
    "make": (*makefile.NAMES, "*.mk"),
    "just": justfile.NAMES,
    "jest": ("jest.config.*",),
    "vitest": ("vitest.config.*", "vitest.workspace.*", "vitest.projects.*"),
    "mocha": (".mocharc*",),
    "playwright": ("playwright.config.*",),
    "eslint": ("eslint.config.*", ".eslintrc*", ".eslintignore"),
    "tsc": ("tsconfig.json",),
    "ruff": ("ruff.toml", ".ruff.toml"),
    "mypy": ("mypy.ini", ".mypy.ini"),
    "pyright": ("pyrightconfig.json",),
    "flake8": (".flake8",),
    "biome": ("biome.json", "biome.jsonc"),
    "bun": ("bunfig.toml",),
    "golangci-lint": (".golangci.*",),
}


def governing_change(
    checks: Sequence[str], read: Callable[[str], str], runners: Iterable[str] = (), root: str = ""
) -> Callable[[str], ChangeTest | None]:
    """Returns a function that gives a path's `ChangeTest`.

    `read` gives a file's old text. `runners` are those that the checks were seen to start.
    `root` is the absolute path by which the checks may name the repository.
    """
    reach = reach_of(checks, read, root)
    programs = {*reach.programs, *runners}

    def test_for(path: str) -> ChangeTest | None:
        name = posixpath.basename(path)
        configures = any(fnmatchcase(name, p) for p in config_patterns(programs))
        if configures and name in (*makefile.NAMES, *justfile.NAMES):
            indent = "\t" if name in makefile.NAMES else "\t "
            return lambda before, after: not makefile.only_adds_rules(before, after, indent)
        if configures or (path.endswith(".cargo/config.toml") and "cargo" in programs):
            return lambda before, after: before != after
        if path in reach.scripts:
            # A script that the task itself creates was never anything else.
            return lambda before, after: bool(before) and before != after
        part = _governing_part(name, programs, reach.package_scripts)
        return (lambda before, after: part(before) != part(after)) if part else None

    return test_for


def config_patterns(programs: Iterable[str]) -> list[str]:
    """The names of the files that these programs read their settings from."""
    return [pattern for each in programs for pattern in _CONFIGS.get(each, ())]


def _governing_part(
    name: str, programs: set[str], package_scripts: set[str]
) -> Callable[[str], object] | None:
    """For a shared file such as pyproject.toml, a function that extracts the checks' part."""
    if name == "pyproject.toml":
        tools = sorted(programs & _CONFIGS.keys())
        return lambda text: [section(parse_table(name, text), "tool", tool) for tool in tools]
    if name == "package.json":

        def scripts_and_runners(text: str) -> object:
            package = parse_table(name, text)
            commands = [section(package, "scripts").get(key) for key in sorted(package_scripts)]
            return commands, [package.get(runner) for runner in sorted(programs & _CONFIGS.keys())]

        return scripts_and_runners
    if "vitest" in programs and fnmatchcase(name, "vite.config.*"):
        # It is a program, so all from its `test` key on is taken to be about the tests.
        return re.compile(r"""(?s)\btest['"]?\s*[:,=}].*""").findall
    if "pytest" in programs and name in ("setup.cfg", "tox.ini"):
        return re.compile(r"(?ms)^\[(?:tool:)?pytest\].*?(?=^\[|\Z)").findall
    if "pytest" in programs and name == "conftest.py":
        return lambda text: [match.group() for match in _PYTEST_HOOK.finditer(text)]
    return None
