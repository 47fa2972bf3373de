"""What front ends are given to draw. All its text is safe to show."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from planrun.engine.messages.values import Spend

TaskState = Literal[
    "pending",
    "waiting",
    "running",
    "verifying",
    "needs_approval",
    "blocked",
    "done",
    "warning",
    "failed",
    "skipped",
    "discarded",
]
RunState = Literal[
    "running",
    "waiting",
    "paused",
    "interrupted",
    "cancelling",
    "cancelled",
    "failed",
    "completed",
    "completed_with_findings",
]
Tone = Literal["working", "attention", "failed", "paused", "done"]


@dataclass(frozen=True, slots=True)
class Input:
    prompt: str
    required: bool = False


@dataclass(frozen=True, slots=True)
class Action:
    verb: str
    """The name of the CLI command, and of the editor command after `planrun.`."""
    title: str
    task: str | None = None
    subject: str | None = None
    input: Input | None = None
    option: str | None = None
    """A variant of the verb, such as `force`."""


@dataclass(frozen=True, slots=True)
class Choice:
    id: str
    title: str
    input: Input | None = None


@dataclass(frozen=True, slots=True)
class QuestionView:
    id: str
    message: str
    detail: str
    choices: tuple[Choice, ...]


@dataclass(frozen=True, slots=True)
class Prompt:
    """Something that needs a person now."""

    key: str
    task: str | None
    message: str
    detail: str
    actions: tuple[Action, ...]
    diff_first: bool = False
    """It cannot be answered without the task's diff, so that is shown unasked."""


@dataclass(frozen=True, slots=True)
class TaskView:
    id: str
    title: str
    kind: str
    state: TaskState
    label: str
    detail: str = ""
    """Its result, what it is doing, or what it waits for."""
    output: str = ""
    verified: bool = False
    actions: tuple[Action, ...] = ()
    key: str | None = None
    """None for a task that no run knows."""
    wanted: bool = True
    attempts: int = 0
    commit: str | None = None
    saved_ref: str | None = None
    more_actions: tuple[Action, ...] = ()
    """Rarer ones, for a menu: they would crowd a lens."""
    spent: Spend = field(default_factory=Spend)
    accepted_at: float | None = None
    working_since: float | None = None
    """Time from then on is not in `spent` yet."""
    deferred: bool = False
    """Its only warning is that its phase's checks are to come, which asks nothing of anyone."""

    @property
    def is_accepted(self) -> bool:
        return self.state in ("done", "warning")


@dataclass(frozen=True, slots=True)
class FindingView:
    message: str
    blocks: bool
    by_task: bool
    path: Path | None
    """In the user's checkout."""
    line: int
    """From 1, in the commit that was reviewed."""


@dataclass(frozen=True, slots=True)
class RunView:
    id: str
    plan: Path
    title: str
    state: RunState
    label: str
    tone: Tone
    activity: str
    accepted: int
    total: int
    branch: str
    landed: bool
    controller_pid: int | None
    tasks: tuple[TaskView, ...]
    fixes: tuple[TaskView, ...]
    actions: tuple[Action, ...]
    prompts: tuple[Prompt, ...]
    questions: tuple[QuestionView, ...]
    remarks: tuple[str, ...]
    """Findings, warnings, skips and open steps: all that keeps it from a plain success."""
    changed_at: float
    more_actions: tuple[Action, ...]
    spent: Spend
    findings: tuple[FindingView, ...]

    @property
    def exit_code(self) -> int:
        if self.state in ("completed", "completed_with_findings"):
            return 0
        return 1 if self.state in ("failed", "cancelled") else 3
