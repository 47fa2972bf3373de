"""The changes that a run may make to a plan's text.

A mark says what should hold, not where, so it can be applied to any later version of the text, and
applying it twice changes nothing.
"""

from msgspec import Struct

from planrun.plan.model import TaskSpec


class Tick(Struct, frozen=True):
    task: TaskSpec
    steps: tuple[int, ...]
    """Indexes into `task.steps`."""


class Untick(Struct, frozen=True):
    task: TaskSpec
    steps: tuple[int, ...]


class Skip(Struct, frozen=True):
    task: TaskSpec
    reason: str


class Unskip(Struct, frozen=True):
    task: TaskSpec


class Note(Struct, frozen=True):
    """One entry under `## Execution Notes`. The text is untrusted."""

    text: str


class Unnote(Struct, frozen=True):
    text: str


Mark = Tick | Untick | Skip | Unskip | Note | Unnote
