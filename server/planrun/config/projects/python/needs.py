"""Chooses, of all that a Python project declares, what its checks need."""

import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from planrun.config.detect.manifests import section, strings
from planrun.config.detect.tox_config import base_environment
from planrun.config.projects.folder import Folder
from planrun.config.projects.python.declared import Declared, name_of
from planrun.config.projects.python.linters import Linter, linters_of
from planrun.config.projects.python.tests import Tests, tests_of

TOX = "tox -e py"
_FOR_TESTS = re.compile(r"dev|devel|develop|development|tests?|testing|unit[-_]?tests?")
_FOR_LINTERS = re.compile(r"lint(ing|ers)?|typing|types?|type[-_]?check(ing)?|mypy")
_ALWAYS = re.compile(r"(base|common|main|local)?")
_PLUGINS = {
    r"--cov\b": "pytest-cov",
    r"(^|\s)(-n|--numprocesses|--dist)": "pytest-xdist",
    r"--timeout|(?m:^timeout$)": "pytest-timeout",
    r"asyncio_mode": "pytest-asyncio",
}


@dataclass(frozen=True, slots=True)
class Needs:
    declared: Declared
    tests: Tests
    linters: list[Linter]
    groups: list[str]
    extras: list[str]
    requirement_files: list[str]
    requirements: list[str]
    """What the tests need beyond those."""
    installed: set[str]
    """The names in the chosen groups and extras, and of the project's own dependencies."""

    @property
    def from_files(self) -> list[str]:
        """An installer's options for the requirement files."""
        return [word for name in self.requirement_files for word in ("-r", name)]


def is_run_by_tox(folder: Folder) -> bool:
    """If tox is not installed, it is worth installing only where pytest cannot stand in."""
    return folder.machine.has("tox") or "pytest" not in folder.reach(TOX).tools


def needs_of(folder: Folder) -> Needs:
    declared = Declared(folder)
    tests, linters = tests_of(declared), list(linters_of(declared))
    tox, hatch = base_environment(folder.text), section(declared.tool, "hatch", "envs")
    hatch_envs = [section(hatch, name) for name in ("default", "test", "hatch-test")]
    tools = {"pytest", *(linter.package for linter in linters)}
    named = re.findall(r"--(?:group|extra)[ =]([\w-]+)", _own_task_files(folder))

    groups = _chosen(declared.groups, tools, (*(tox.groups if tox else ()), *named))
    features = (name for env in hatch_envs for name in strings(env.get("features")))
    tools -= _names(declared.groups[name] for name in groups)
    extras = _chosen(declared.extras, tools, (*(tox.extras if tox else ()), *features, *named))
    if re.search(r"(uv (sync|run)|poetry install).*--all-extras", folder.automation):
        extras = list(declared.extras)
    tools -= _names(declared.extras[name] for name in extras)
    files = _requirement_files(declared, tools)

    lists = (*map(declared.groups.__getitem__, groups), *map(declared.extras.__getitem__, extras))
    installed = _names((declared.dependencies, *lists))
    more = [
        each
        for env in hatch_envs
        for key in ("dependencies", "extra-dependencies")
        for each in strings(env.get(key))
    ]
    for each in tox.deps if tox and not declared.locked else ():
        if each.startswith("-r") and (file := folder.has(posixpath.normpath(each[2:].strip()))):
            files += [] if file in files else [file]
        elif not re.search(r"^[-.]|[{}]|://", each):
            more.append(each)
    if "pytest" in tests.command:
        settings = "\n".join((*tests.options, tests.options.get("addopts", "")))
        more += ["pytest", *(name for sign, name in _PLUGINS.items() if re.search(sign, settings))]
    if tox and is_run_by_tox(folder) and not folder.machine.has("tox"):
        more.append("tox")
    by_name = {name_of(each): each for each in reversed(more) if "{" not in each}
    more = [by_name[name] for name in sorted(by_name.keys() - installed)]
    return Needs(declared, tests, linters, groups, extras, files, more, installed)


def _own_task_files(folder: Folder) -> str:
    lines = "\n".join(map(folder.text, folder.matching("Makefile", "[Jj]ustfile"))).split("\n")
    return "\n".join(line for line in lines if "pytest" in line)


def _names(lists: Iterable[Sequence[str]]) -> set[str]:
    return {name_of(requirement) for listed in lists for requirement in listed}


def _chosen(lists: Mapping[str, list[str]], tools: set[str], named: Sequence[str]) -> list[str]:
    """Those with a usual name, and then the smallest that has each tool."""
    usual = (n for n in lists if _FOR_TESTS.fullmatch(n) or _FOR_LINTERS.fullmatch(n))
    chosen = {*usual, *(name for name in named if name in lists)}
    for tool in sorted(tools):
        having = [name for name in lists if tool in _names([lists[name]])]
        if having and chosen.isdisjoint(having):
            chosen.add(min(having, key=lambda name: len(lists[name])))
    return sorted(chosen)


def _requirement_files(declared: Declared, tools: set[str]) -> list[str]:
    """`requirements-dev.txt`, `dev-requirements.txt` and `requirements/dev.txt` are all `dev`."""
    purposes = {
        re.sub(r"requirements|\.txt$", "", name).strip("-_./"): name
        for name in declared.requirement_files
    }
    lists = {purpose: declared.folder.text(name).split("\n") for purpose, name in purposes.items()}
    chosen = _chosen(lists, tools & {"pytest"}, list(filter(_ALWAYS.fullmatch, lists)))
    # Each of these files pins its own versions, and those of the linters may clash with the rest.
    return [purposes[purpose] for purpose in chosen if not _FOR_LINTERS.fullmatch(purpose)]
