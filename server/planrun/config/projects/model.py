"""A project, as every kind describes it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from planrun.engine.messages.check_folders import in_folder, is_within


@dataclass(frozen=True, slots=True)
class Step:
    """A setup command or a check."""

    command: str
    source: str
    """Where it came from, for people."""
    optional: bool = False
    """A linter or type check, or its setup. It is left out if it fails at the start."""


@dataclass(frozen=True, slots=True)
class Project:
    """A kind gives its commands as they are typed in `folder`."""

    folder: str
    setup: tuple[Step, ...] = ()
    checks: tuple[Step, ...] = ()
    names: tuple[str, ...] = ()
    """Those by which another project would import or require it."""
    language: str = ""
    """Empty for an entry point such as a Makefile, which runs the tools of other projects."""
    installed_by: str | None = None
    """The folder of the workspace whose setup serves it."""
    is_loose: bool = False
    """Python tests with no manifest. They are set up only for a check that runs pytest."""

    @property
    def has_tests(self) -> bool:
        return not all(step.optional for step in self.checks)

    def from_the_root(self) -> "Project":
        def moved(steps: tuple[Step, ...]) -> tuple[Step, ...]:
            return tuple(replace(s, command=in_folder(self.folder, s.command)) for s in steps)

        return replace(self, setup=moved(self.setup), checks=moved(self.checks))


@dataclass(frozen=True, slots=True)
class Detected:
    """All projects of a repository, with their commands as they are typed at its root."""

    projects: tuple[Project, ...] = ()

    @property
    def setup(self) -> tuple[Step, ...]:
        return tuple(step for project in self.projects for step in project.setup)

    @property
    def checks(self) -> tuple[Step, ...]:
        """The tests come first, since their failure says more."""
        steps = (step for project in self.projects for step in project.checks)
        return tuple(sorted(steps, key=lambda step: step.optional))

    def owners_of(self, paths: Iterable[str]) -> set[str]:
        """The folder of the innermost project of each. That of the root is empty."""
        folders = {"", *(project.folder for project in self.projects)}
        return {max((f for f in folders if is_within(path, f)), key=len) for path in paths}

    @property
    def commands(self) -> tuple[str, ...]:
        return tuple(step.command for step in self.checks)

    @property
    def tests(self) -> tuple[str, ...]:
        return tuple(step.command for step in self.checks if not step.optional)
