"""What front ends are given to draw. All its text is safe to show."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from planrun.engine.messages.values import SandboxName, Spend
from planrun.engine.rules.evidence import Evidence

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
HeldBy = Literal["permission", "edit", "retry", "person"]
"""A task waits for a permission, an edit's adoption, its own retry, or whoever took it over."""
Tone = Literal["working", "attention", "failed", "paused", "done", "idle"]
"""`idle`: no run is under way, and the plan has open tasks or no run to show."""


class Input(NamedTuple):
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
    text: str | None = None
    """What it says in place of any input, as one of a question's options does."""


class Choice(NamedTuple):
    id: str
    title: str
    input: Input | None = None


class QuestionView(NamedTuple):
    id: str
    message: str
    detail: str
    choices: tuple[Choice, ...]


class Prompt(NamedTuple):
    """Something that needs a person now."""

    key: str
    task: str | None
    message: str
    detail: str
    actions: tuple[Action, ...]
    diff_first: bool = False
    """It cannot be answered without the task's diff, so that is shown unasked."""
    reason: str = ""
    """`message` without the task's name, if it begins with that."""
    from_edit: bool = False
    """The user's own edit, comment or take-over raised it, so it is no news to them."""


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
    evidence: Evidence | None = None
    """None unless a run accepted it."""
    stale: bool = False
    """Its work was reverted, the task was edited since, or its checks no longer pass."""
    kept: tuple[str, ...] = ()
    """What its work left that no commit holds, and where that is."""
    passed_over: bool = False
    """Somebody ticked it during the run."""
    rolled_back: bool = False
    """It is open because its work was taken back."""
    ran: bool = False
    """It is open, though the branch has its work."""
    optional: bool = False
    held_by: HeldBy | None = None
    actions: tuple[Action, ...] = ()
    key: str | None = None
    """None for a task that no run knows."""
    wanted: bool = True
    attempts: int = 0
    commit: str | None = None
    saved_ref: str | None = None
    more_actions: tuple[Action, ...] = ()
    """Rarer actions, for a menu: they would crowd a lens."""
    spent: Spend = Spend()
    accepted_at: float | None = None
    working_since: float | None = None
    """When its current work began. The time since then is not in `spent` yet."""
    question: str | None = None
    options: tuple[str, ...] = ()

    @property
    def verified(self) -> bool:
        holds = self.state == "done" and not self.stale
        return holds and bool(self.evidence and self.evidence.verified)

    @property
    def checked(self) -> bool:
        """A run accepted it with no warning, and has no proof of it."""
        return self.state == "done" and not self.stale and bool(self.evidence) and not self.verified

    @property
    def proof(self) -> tuple[str, ...]:
        return self.evidence.proof if self.evidence and not self.stale else ()

    @property
    def claim(self) -> str:
        """Its label, with the evidence if an agent's work was accepted."""
        evidence = self.evidence if self.is_accepted and not self.stale else None
        speaks = evidence and (self.kind == "agent" or evidence.done_by)
        return f"{self.label}: {self.detail}" if speaks else self.label

    @property
    def deferred(self) -> bool:
        """Its only warning is that its group's checks are to come, which asks nothing of anyone."""
        warns = self.state == "warning" and not self.stale
        return warns and bool(self.evidence and self.evidence.deferred)

    @property
    def is_accepted(self) -> bool:
        return self.state in ("done", "warning") and not self.passed_over

    @property
    def log_actions(self) -> tuple[Action, ...]:
        return (Action("log", "Log", self.id),) if self.attempts else ()


class FindingView(NamedTuple):
    message: str
    blocks: bool
    by_task: bool
    path: Path | None
    """In the user's checkout."""
    line: int
    """From 1, in the commit that was reviewed."""


class CommentView(NamedTuple):
    id: int
    text: str
    by: str
    at: str | None
    """`FILE:LINE`, in the commit that it was made on."""
    state: Literal["unsent", "sent", "done", "not_done"]
    task: str | None
    """The id of the task that it went to."""
    outcome: str
    """What became of it, as far as planrun has seen for itself."""
    reply: str
    """What the worker said of it."""

    def __str__(self) -> str:
        said = f" Its worker said: {self.reply}" if self.reply else ""
        where = f" on {self.at}" if self.at else ""
        return f"Comment {self.id}{where}: {self.text} [{self.outcome}]{said}"


class SandboxView(NamedTuple):
    backend: SandboxName | None
    """The weakest that the run has had."""
    label: str
    gaps: str
    """What it leaves open that bubblewrap would not. Empty if nothing."""

    def __str__(self) -> str:
        return f"{self.label}. {self.gaps}".rstrip()


class RunView(NamedTuple):
    id: str
    plan: Path
    title: str
    state: RunState
    label: str
    tone: Tone
    activity: str
    accepted: int
    total: int
    """These count the plan's tasks, and not only those that the run wants."""
    branch: str
    finished: bool
    """Complete and handed over. `landed`: on the user's branch, if only on its remote."""
    landed: bool
    controller_pid: int | None
    tasks: tuple[TaskView, ...]
    fixes: tuple[TaskView, ...]
    actions: tuple[Action, ...]
    prompts: tuple[Prompt, ...]
    questions: tuple[QuestionView, ...]
    remarks: tuple[str, ...]
    """Findings, warnings, skips and open steps: all that keeps it from a plain success."""
    notable_remarks: tuple[str, ...]
    """`remarks` without where the work of a task that is merely under way is saved."""
    shortfalls: tuple[str, ...]
    """Those that nobody would look for: work that is in no commit, and ticks without work."""
    started_at: float
    changed_at: float
    ended_at: float | None
    """When it completed or failed."""
    more_actions: tuple[Action, ...]
    spent: Spend
    findings: tuple[FindingView, ...]
    has_findings: bool
    """Whether it is complete, with a finding or a warning. A skip is neither."""
    base_branch: str
    writes_a_plan: bool
    """Whether it is a team's run, whose result is a plan and not commits."""
    handed_off: bool
    """Whether it has tried to start the run of the plan that it wrote."""
    unadopted: tuple[str, ...]
    """The ids of the tasks whose edits wait to be adopted."""
    sandbox: SandboxView | None
    comments: tuple[CommentView, ...]
    request: Literal["pushed", "open", "merged"] | None
    """How its pull request stands, while it is finished and not on the user's own branch."""
    request_url: str

    @property
    def all_tasks(self) -> tuple[TaskView, ...]:
        return (*self.tasks, *self.fixes)

    @property
    def needs(self) -> list[str]:
        """All that it asks of a person, in words."""
        return [each.message for each in self.prompts] + [q.message for q in self.questions]

    @property
    def exit_code(self) -> int:
        if self.state in ("completed", "completed_with_findings"):
            return 0
        return 1 if self.state in ("failed", "cancelled") else 3
