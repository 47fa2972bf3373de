"""How large a plan may be."""

import re
from collections.abc import Sequence
from itertools import islice

from planrun.plan.late_regex import late_regex

MAX_PLAN_BYTES = 5 * 1024 * 1024
MAX_TASKS = 10_000
MAX_LINES = 250_000
MAX_BLOCKS = 100_000
"""Of list items, headings and fence lines."""
MAX_NESTING = 50
MAX_DEPENDENCIES = 250_000
"""Counted after ranges and groups are expanded, as one of those can name thousands of tasks."""

TOO_LARGE = "The plan is over the limit of 5 MB. Split it into smaller plans."
_TOO_MANY = f"The plan is over the limit of {MAX_TASKS:,} tasks. Split it into smaller plans."

# Some of the lines counted may be groups.
_PLAINLY_TOO_MANY = 2 * MAX_TASKS
_BLOCK = late_regex(r"^[ \t>]*+(?:[-+*#]|\d++[.)]|```|~~~)|(?<=[-+*] )[-+*] ", re.MULTILINE)
_MAY_HIDE_TASKS = late_regex(r"```|~~~|^[ \t]*+<|(?i:execution notes)", re.MULTILINE)
_SUBHEADING = late_regex(r"^[ \t]*+(?:##|--)", re.MULTILINE)
_TASK_HEADING = late_regex(r"^#{2,6} Task \d++:", re.MULTILINE)
_OUTERMOST_BOX = late_regex(r"^[-+*] \[[ xX]\] ", re.MULTILINE)


class PastLimit(Exception):
    """Ends a parse early; `parse` turns it into the plan's only diagnostic."""

    def __init__(self, code: str, message: str, line: int = 0) -> None:
        super().__init__(message)
        self.code = code
        self.line = line


def check_task_count(first_lines: Sequence[int]) -> None:
    if len(first_lines) > MAX_TASKS:
        raise PastLimit("too-many-tasks", _TOO_MANY, first_lines[MAX_TASKS])


def check_size(text: str) -> None:
    """Refuses a text that is far past a limit, before a parse that could take seconds."""
    if len(text) > MAX_PLAN_BYTES or len(text.encode("utf-8", "replace")) > MAX_PLAN_BYTES:
        raise PastLimit("plan-too-large", TOO_LARGE)
    _check_plain_task_count(text)
    if len(text) < MAX_BLOCKS:
        return
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > MAX_LINES:
        message = f"The plan is over the limit of {MAX_LINES:,} lines. Split it into smaller plans."
        raise PastLimit("plan-too-large", message)
    if sum(map(text.count, ("\n", "- ", "* ", "+ "))) > MAX_BLOCKS and next(
        islice(_BLOCK.finditer(text), MAX_BLOCKS, None), None
    ):
        limit = f"{MAX_BLOCKS:,} list items, headings and fences"
        raise PastLimit("plan-too-large", f"The plan is over the limit of {limit}. Split it.")


def _check_plain_task_count(text: str) -> None:
    at_most = min(text.count("\n"), max(text.count("# Task "), text.count("] ")))
    if at_most <= _PLAINLY_TOO_MANY or _MAY_HIDE_TASKS.search(text):
        return
    task_line = _TASK_HEADING if _SUBHEADING.search(text) else _OUTERMOST_BOX
    if found := next(islice(task_line.finditer(text), _PLAINLY_TOO_MANY, None), None):
        raise PastLimit("too-many-tasks", _TOO_MANY, text.count("\n", 0, found.start()))


def check_dependency_count(count: int, line: int) -> None:
    if count > MAX_DEPENDENCIES:
        message = f"The plan is over the limit of {MAX_DEPENDENCIES:,} dependencies. Split it."
        raise PastLimit("too-many-dependencies", message, line)
