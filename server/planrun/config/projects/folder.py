"""A folder of a repository, as a kind of project sees it."""

import os
import posixpath
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from planrun.config.detect.check_commands import Reach, reach_of
from planrun.config.detect.manifests import parse_table, text_of
from planrun.config.detect.shell_calls import joined
from planrun.config.projects.model import Project, Step
from planrun.engine.messages.check_folders import in_folder

_AUTOMATION = (
    *(".github/workflows/*", ".gitlab-ci.yml", ".circleci/config.yml", ".pre-commit-config.yaml"),
    *("Makefile", "[Jj]ustfile", "tox.ini", "noxfile.py"),
)


class Machine(Protocol):
    def has(self, program: str) -> bool:
        """Whether it is on PATH."""

    def python_for(self, folder: str, is_fit: Callable[[str], bool] | None) -> str:
        """The interpreter for a project's virtualenv. `is_fit` is given a version."""


@dataclass
class Tree:
    root: Path
    paths: Sequence[str]
    """Its files, sorted."""
    machine: Machine
    _texts: dict[str, str] = field(default_factory=dict)

    def has(self, path: str) -> bool:
        at = bisect_left(self.paths, path)
        # A sparse checkout lists files that are not there.
        return path in self.paths[at : at + 1] and os.path.isfile(self.root / path)

    def read(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = text_of(self.root / path) if self.has(path) else ""
        return self._texts[path]

    def under(self, folder: str) -> Sequence[str]:
        if not folder:
            return self.paths
        # `0` is the character after `/`.
        first, last = (bisect_left(self.paths, folder + end) for end in "/0")
        return self.paths[first:last]


@dataclass(frozen=True)
class Folder:
    """Names given to its methods, and those that they give, are relative to it."""

    tree: Tree
    path: str
    inner: tuple[Project, ...] = ()
    """The projects in the folders below it."""

    @property
    def machine(self) -> Machine:
        return self.tree.machine

    @cached_property
    def files(self) -> list[str]:
        """At any depth."""
        start = len(self.path) + bool(self.path)
        return [path[start:] for path in self.tree.under(self.path)]

    def has(self, *names: str) -> str | None:
        """The first of these files that is there."""
        return next((name for name in names if self.tree.has(joined(self.path, name))), None)

    def has_folder(self, name: str) -> bool:
        return bool(self.tree.under(joined(self.path, name)))

    def matching(self, *patterns: str) -> list[str]:
        """A `*` does not match a `/`."""
        depths = {pattern.count("/") for pattern in patterns}
        near = (name for name in self.files if name.count("/") in depths)
        return [
            name
            for name in near
            if any(name.count("/") == p.count("/") and fnmatchcase(name, p) for p in patterns)
        ]

    def text(self, name: str) -> str:
        return self.tree.read(joined(self.path, name))

    def table(self, name: str) -> dict[str, Any]:
        return parse_table(name, self.text(name))

    def at(self, name: str) -> "Folder":
        return Folder(self.tree, joined(self.path, name))

    def parents(self) -> Iterator["Folder"]:
        """The nearest first."""
        path = self.path
        while path:
            path = posixpath.dirname(path)
            yield Folder(self.tree, path)

    def way_to(self, path: str) -> str:
        """`path` is from the repository's root."""
        return posixpath.relpath(f"/{path}", f"/{self.path}")

    @cached_property
    def automation(self) -> str:
        """The text of its CI workflows and task files. It shows which tools the project uses."""
        places = dict.fromkeys((self.path, ""))
        folders = (Folder(self.tree, place) for place in places)
        return "\n".join(f.text(name) for f in folders for name in f.matching(*_AUTOMATION))

    def reach(self, command: str) -> Reach:
        return reach_of([in_folder(self.path, command)], self.tree.read)

    def step(self, command: str, file: str, *, optional: bool = False) -> Step:
        return Step(command, joined(self.path, file), optional)
