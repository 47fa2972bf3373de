"""How large a plan may be."""

from collections.abc import Sequence
from typing import Protocol

MAX_PLAN_BYTES = 5 * 1024 * 1024
MAX_TASKS = 10_000
MAX_NESTING = 50
MAX_DEPENDENCIES = 1_000_000
"""Ranges and groups let a few characters name thousands of tasks."""

TOO_LARGE = "The plan is over the limit of 5 MB. Split it into smaller plans."


class PastLimit(Exception):
    """Ends a parse early; `parse` turns it into the plan's only diagnostic."""

    def __init__(self, code: str, message: str, line: int = 0) -> None:
        super().__init__(message)
        self.code = code
        self.line = line


class _OnALine(Protocol):
    @property
    def line(self) -> int: ...


def check_task_count(tasks: Sequence[_OnALine]) -> None:
    if len(tasks) > MAX_TASKS:
        message = f"The plan is over the limit of {MAX_TASKS:,} tasks. Split it into smaller plans."
        raise PastLimit("too-many-tasks", message, tasks[MAX_TASKS].line)
