"""A conversation's checklist, the two ways to change it, and the interface of its stores."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, Protocol

StepState = Literal["pending", "in_progress", "completed", "skipped"]
"""Only the user skips a step, and only in a file."""


@dataclass(frozen=True, slots=True)
class Checklist:
    title: str
    steps: tuple[tuple[str, StepState], ...]
    for_the_user: frozenset[int] = frozenset()
    """The indexes of the steps that say `role: human`."""


@dataclass(frozen=True, slots=True)
class Replace:
    title: str
    steps: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Move:
    """Changes one step's state. At most one step is in progress at a time."""

    index: int
    text: str
    """Finds the step again in a text that the user has edited since."""
    state: StepState


ChecklistChange = Replace | Move
Decide = Callable[[Checklist | None], ChecklistChange]


class ChecklistStore(Protocol):
    def read(self) -> Checklist | None: ...

    def change(self, decide: Decide) -> Checklist:
        """No other writer comes between the checklist that `decide` is given and its change."""

    def delete(self) -> None: ...


def changed(checklist: Checklist | None, change: ChecklistChange) -> Checklist:
    if isinstance(change, Replace):
        return Checklist(change.title, tuple((text, "pending") for text in change.steps))
    assert checklist is not None
    steps = [
        (text, "pending" if state == change.state == "in_progress" else state)
        for text, state in checklist.steps
    ]
    steps[change.index] = (steps[change.index][0], change.state)
    return replace(checklist, steps=tuple(steps))
