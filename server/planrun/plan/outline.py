"""What a dialect's recogniser finds: where the tasks stand. The rest is read alike for all."""

from dataclasses import dataclass

from planrun.plan.document import Item
from planrun.plan.limits import MAX_TASKS, PastLimit
from planrun.plan.model import Span


@dataclass(frozen=True, slots=True)
class TaskOutline:
    label: str | None
    """Its id as written, if it has one."""
    label_span: Span
    title: str
    line: int
    title_end: int
    """The last line of its heading, or of its item's opening words."""
    end_line: int
    item: Item | None = None
    """None for a task that is a section."""


@dataclass(frozen=True, slots=True)
class Outline:
    dialect: str
    tasks: list[TaskOutline]
    """In order, and never overlapping."""
    recognisable: bool = False

    def __post_init__(self) -> None:
        if len(self.tasks) > MAX_TASKS:
            message = (
                f"The plan is over the limit of {MAX_TASKS:,} tasks. Split it into smaller plans."
            )
            raise PastLimit("too-many-tasks", message, self.tasks[MAX_TASKS].line)
