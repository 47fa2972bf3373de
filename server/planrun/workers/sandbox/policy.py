"""What a confined command may do with each path, and the interface that enforces it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Protocol

from planrun.engine.messages.values import SandboxName
from planrun.workers.process.confinement import Access, Confinement
from planrun.workers.real_paths import RealPaths


@dataclass(frozen=True, slots=True)
class Cover:
    """Shows the working folder at the path of `folder` too."""

    folder: Path
    git_dir: Path
    """Mounted on the working folder's `.git`, which must be a folder meanwhile."""
    spared: tuple[Path, ...]
    """Folders inside `folder` that stay in sight. The working folder has an empty one for each."""


@dataclass(frozen=True, slots=True)
class Screen:
    """Of the files in `folder`, only those in `spared` can be read.

    A backend that mounts shows the working folder's in place of the rest. Each mount takes time,
    so it spares only what lies in the folders on the way to `needed`.
    """

    folder: Path
    spared: frozenset[Path]
    needed: tuple[Path, ...]


@dataclass(slots=True)
class Policy:
    """The rule for the nearest folder decides. A path with none can be read, and not written."""

    cwd: Path
    temp: Path
    rules: dict[Path, Access] = field(default_factory=dict)
    named: set[Path] = field(default_factory=set)
    """Entries of hidden and temporary folders that the command needs, and may read."""
    cover: Cover | None = None
    real_path: RealPaths = field(default_factory=RealPaths, compare=False, repr=False)
    screens: list[Screen] = field(default_factory=list)

    def set(self, access: Access, paths: Iterable[Path]) -> None:
        """Replaces an earlier rule for the same path. Links are followed, as the kernel does."""
        for path in paths:
            self.rules[Path(self.real_path(path))] = access

    def outermost_first(self) -> list[tuple[Path, Access]]:
        return sorted(self.rules.items(), key=lambda rule: len(rule[0].parts))

    def confinement(self, backend: SandboxName) -> Confinement:
        """For a backend to fill in."""
        rules: dict[Path, Access] = dict.fromkeys(self.named, "read")
        return Confinement(
            backend, str(self.temp), {str(p): access for p, access in (rules | self.rules).items()}
        )


def rule_for(path: Path, rules: Mapping[Path, Access]) -> tuple[Path, Access]:
    """`path` has no links in it."""
    places = (place for place in chain([path], path.parents) if place in rules)
    return next(((place, rules[place]) for place in places), (Path("/"), "read"))


class Backend(Protocol):
    @property
    def name(self) -> SandboxName: ...

    @property
    def mounts(self) -> bool:
        """Whether it can show a folder at another path, and give a command its own `/tmp`."""

    @property
    def guards_inside(self) -> bool:
        """Whether it can hide a path, and keep one read-only inside a writable folder."""

    @property
    def nests(self) -> bool:
        """Whether a program in it can start a sandbox of its own, as Codex does."""

    def problem(self) -> str | None:
        """Tries it. Gives why it does not work on this machine, and the mend if there is one."""

    def confine(self, policy: Policy) -> Confinement: ...
