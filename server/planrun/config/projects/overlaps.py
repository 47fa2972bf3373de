"""Keeps one check for each piece of work, where an entry point and a runner would both do it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from planrun.config.detect.check_commands import reach_of
from planrun.config.detect.shell_calls import Call
from planrun.config.detect.tools import TEST_RUNNERS, tool_of
from planrun.config.projects.folder import Tree
from planrun.config.projects.model import Project, Step
from planrun.engine.messages.check_folders import is_within

_STANDS_FOR = {
    "python": re.compile(r"^unittest|manage\.py test|\brun_?tests?\.py"),
    "node": re.compile(r"(npm|yarn|bun)\S* (run )?test$"),
}
_SAME_EITHER_WAY = {"-q", "-v", "-vv", "--quiet", "--verbose"}


class _Check(NamedTuple):
    project: Project
    step: Step
    ends: list[Call]

    @property
    def work(self) -> set[tuple[str, ...]]:
        return {
            (call.folder, *call.assignments, *(w for w in call.words if w not in _SAME_EITHER_WAY))
            for call in self.ends
        }

    @property
    def tools(self) -> set[tuple[str, str]]:
        found = {(call.folder, tool_of(call)) for call in self.ends}
        # A plain `cargo test` is not the whole of a workspace.
        whole = (
            c for c in self.ends if c.program == "cargo" and {"--workspace", "--all"} & {*c.words}
        )
        return found | {(call.folder, f"{tool_of(call)} --workspace") for call in whole}


def without_overlaps(projects: Sequence[Project], tree: Tree) -> list[Project]:
    """`projects` are in order of preference: the outer ones, and their entry points, first."""
    checks = [
        _Check(project, step, reach_of([step.command], tree.read).ends)
        for project in projects
        for step in project.checks
    ]
    checks = [check for check in checks if not _only_calls_inner(check, checks)]
    kept: list[_Check] = []
    for check in sorted(checks, key=lambda each: each.step.optional):
        if not _is_covered(check, kept):
            kept.append(check)
    return [
        replace(project, checks=tuple(check.step for check in kept if check.project is project))
        for project in projects
    ]


def _only_calls_inner(outer: _Check, checks: Sequence[_Check]) -> bool:
    """Then the inner checks stand for it, since a task may need only some of them."""
    folder = outer.project.folder
    inner = (
        c for c in checks if c.project.folder != folder and is_within(c.project.folder, folder)
    )
    done = {each for c in inner if c.step.optional <= outer.step.optional for each in c.work}
    return bool(outer.work) and outer.work <= done


def _is_covered(check: _Check, kept: Sequence[_Check]) -> bool:
    others = [each for each in kept if each.project is not check.project]
    same_work = check.work <= {each for other in kept for each in other.work}
    covered = {each for other in others for each in other.tools}
    # A second entry point may prepare in its own way, but is there for the same tests.
    runners = {each for each in check.tools if each[1] in TEST_RUNNERS}
    is_second = not check.project.language and runners and runners <= covered
    if check.ends and (same_work or check.tools <= covered or is_second):
        return True
    # An entry point such as `runtests.py` most likely stands for this runner.
    hint = _STANDS_FOR.get(check.project.language)
    beside = (c for c in others if c.project.folder == check.project.folder and not c.step.optional)
    calls = (" ".join(call.words) for each in beside for call in each.ends)
    return bool(hint and not check.step.optional and any(map(hint.search, calls)))
