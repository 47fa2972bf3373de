"""A conversation's checklist, the two changes to it, and what a place that keeps one must do."""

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
    """Putting a step in progress takes any other out of it."""

    index: int
    text: str
    """Finds the step again in a text that the user has edited since."""
    state: StepState


Change = Replace | Move
Decide = Callable[[Checklist | None], Change]


class Keeper(Protocol):
    def read(self) -> Checklist | None: ...

    def change(self, decide: Decide) -> Checklist:
        """No other writer comes between the checklist that `decide` is given and its change."""

    def delete(self) -> None: ...


def changed(checklist: Checklist | None, change: Change) -> Checklist:
    if isinstance(change, Replace):
        return Checklist(change.title, tuple((text, "pending") for text in change.steps))
    assert checklist is not None
    steps = [
        (text, "pending" if state == change.state == "in_progress" else state)
        for text, state in checklist.steps
    ]
    steps[change.index] = (steps[change.index][0], change.state)
    return replace(checklist, steps=tuple(steps))
