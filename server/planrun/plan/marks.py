"""The changes that a run may make to a plan's text.

A mark says what should hold, not where, so it can be applied to any later version of the text, and
applying it twice changes nothing.
"""

from dataclasses import dataclass

from planrun.plan.model import TaskSpec


@dataclass(frozen=True, slots=True)
class Tick:
    task: TaskSpec
    steps: tuple[int, ...]
    """Indexes into `task.steps`."""


@dataclass(frozen=True, slots=True)
class Untick:
    task: TaskSpec
    steps: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Skip:
    task: TaskSpec
    reason: str


@dataclass(frozen=True, slots=True)
class Unskip:
    task: TaskSpec


@dataclass(frozen=True, slots=True)
class Note:
    """One entry under `## Execution Notes`. The text is untrusted."""

    text: str


@dataclass(frozen=True, slots=True)
class Unnote:
    text: str


Mark = Tick | Untick | Skip | Unskip | Note | Unnote
