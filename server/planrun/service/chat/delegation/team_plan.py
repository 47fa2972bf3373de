"""A team's assignments as an ordinary plan, in which no task waits for another."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import ConfigDict, with_config

from planrun.errors import PlanrunError
from planrun.plan.markdown.fences import fenced
from planrun.service.text import one_line, plain
from planrun.store.chat.checklist.markdown import as_markdown

MAX_WORKERS = 8
_MAX_TASK = 50_000
# Only the summary of a role that changes files is kept, and it would otherwise be a sentence.
_BRIEF = (
    "Each task has a worker of its own, and they all work at the same time. Whoever asked for this "
    "reads your last message. Of a developer or a tester they read only the report's `summary`, "
    "which can hold 2,000 characters."
)


# An ignored `depends_on` would run at once what the caller meant to run in turn.
@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True, slots=True)
class Assignment:
    """One worker. It sees nothing of this chat, so `task` must say all that it needs."""

    role: Literal["developer", "tester", "researcher", "reviewer", "pm", "techlead"]
    task: str
    name: str | None = None


def plan_text(assignments: Sequence[Assignment]) -> str:
    if not 1 <= len(assignments) <= MAX_WORKERS:
        raise PlanrunError(
            f"A team has 1 to {MAX_WORKERS} tasks, and this one has {len(assignments)}. "
            "Give that many at a time."
        )
    sections = [_section(number, each) for number, each in enumerate(assignments, 1)]
    front_matter = f"---\nplanrun:\n  parallel: {len(assignments)}\n---\n"
    names = ", ".join(as_markdown(_name(each)) for each in assignments)
    return "\n".join([f"{front_matter}# Team: {names}\n\n{_BRIEF}\n", *sections])


def _section(number: int, assignment: Assignment) -> str:
    task = plain(assignment.task).strip()
    if not 0 < len(task) <= _MAX_TASK:
        raise PlanrunError(f"Task {number} must say what to do, in 1 to {_MAX_TASK:,} characters.")
    # In a fence that it cannot close, no line of it is an attribute, a box or a heading.
    return (
        f"### Task {number}: {as_markdown(_name(assignment))}\n"
        f"role: {assignment.role}\ndependsOn: []\n\n"
        f"- [ ] Do what follows\n\n{fenced(task)}\n"
    )


def _name(assignment: Assignment) -> str:
    """The task's title, which becomes the subject of its commit."""
    return one_line(assignment.name or "", 60) or one_line(assignment.task, 60)
