"""A run, as its events add up."""

from copy import copy
from dataclasses import dataclass, field
from typing import Literal

from planrun.engine.messages.effects import Effect
from planrun.engine.messages.events import Settings
from planrun.engine.messages.phases import SETTLED, Phase, Rest, Stage
from planrun.engine.messages.values import (
    GOAL,
    AgentOverride,
    Block,
    Candidate,
    Finding,
    Gate,
    Hold,
    Origin,
    Permission,
    Policy,
    Report,
    SavedWork,
    Spend,
    TaskEntry,
    Verdict,
)
from planrun.plan.model import TaskSpec


@dataclass(frozen=True, slots=True)
class TaskRun:
    entry: TaskEntry
    phase: Phase = Phase.PENDING
    effect_id: int | None = None
    """The one effect whose outcome counts for this task. Any other is from a superseded attempt."""
    effect_ids: tuple[int, ...] = ()
    attempts: int = 0
    failures: int = 0
    blocks: tuple[str, ...] = ()
    """The kind of each block since its last real result. Each kind has a count of its own."""
    deviations: tuple[str, ...] = ()
    refused_reviews: tuple[str, ...] = ()
    gate: Gate | None = None
    approved: str | None = None
    approved_by: tuple[str, ...] = ()
    block: Block | None = None
    uncertain: str | None = None
    """Why nobody knows what its last worker did."""
    work: SavedWork | None = None
    worker_finished: bool = False
    saved_ref: str | None = None
    report: Report | None = None
    candidate: Candidate | None = None
    review: tuple[Finding, ...] | None = None
    """What the reviewer found in the candidate. None: there was no review that counts."""
    reason: str = ""
    """Why it was skipped, or stands where it does."""
    failure: str = ""
    failure_detail: str = ""
    commit: str | None = None
    verdict: Verdict | None = None
    undone: tuple[int, ...] = ()
    """The boxes whose ticks a rollback took back."""
    skips: int = 0
    skipped_by_hand: bool = False
    """The user wrote the `skip:` line, so the run leaves its wording alone."""
    accepted_at: float | None = None
    landed: bool = False
    spent: Spend = Spend()
    tests: SavedWork | None = None
    """A tester's work, as it was when its failures went to a developer."""
    tester_report: Report | None = None

    @property
    def role(self) -> str:
        """Of its current attempt."""
        return "developer" if self.tests else self.spec.role

    @property
    def key(self) -> str:
        return self.entry.key

    @property
    def spec(self) -> TaskSpec:
        return self.entry.spec

    @property
    def left_to_a_person(self) -> bool:
        """A manual task that nothing waits for."""
        return self.spec.kind == "manual" and self.spec.role != "human"

    @property
    def confirmed(self) -> bool:
        """Whether the reviewer has passed its candidate."""
        return self.review is not None and not any(finding.blocks for finding in self.review)

    @property
    def settled(self) -> bool:
        return self.phase in SETTLED or (self.left_to_a_person and self.phase is Phase.PENDING)


@dataclass(frozen=True, slots=True)
class Reviewing:
    """Where one reviewer stands with the whole run."""

    tries: int = 0
    saw: int | None = None
    """`Run.agent_work` when it last gave a review that counts."""
    commit: str = ""
    summary: str = ""
    findings: tuple[Finding, ...] = ()
    refused: tuple[str, ...] = ()
    fallback_index: int = 0
    """Which fallback does it now, from 1."""
    waived: str | None = None


@dataclass(frozen=True, slots=True)
class BegunEffect:
    effect: Effect
    since: float | None
    """When its clock last started. None while it waits for a person, which is not charged."""
    override: AgentOverride = AgentOverride()
    suspended: bool = False


@dataclass(slots=True)
class Run:
    origin: Origin
    policy: Policy
    settings: Settings
    flags: Settings
    started_at: float
    changed_at: float

    title: str = ""
    user_text: str = ""
    """The plan as last read from the user's file."""
    plan_text: str = ""
    """The plan for the run's branch, before the marks are put in."""
    plan_error: str = ""
    written_checks: str = ""
    text_version: int = 0
    recorded_version: int = 0
    notes: tuple[str, ...] = ()
    landed_notes: int = 0
    instructions: tuple[str, ...] = ()

    tasks: dict[str, TaskRun] = field(default_factory=dict)
    whole: bool = False
    picked: frozenset[str] = frozenset()
    effects: dict[int, BegunEffect] = field(default_factory=dict)
    last_effect_id: int = 0
    strays: tuple[str, ...] = ()
    """Where workers were lost that may still be running."""

    permissions: dict[str, Permission] = field(default_factory=dict)
    """Those that wait for an answer, oldest first."""
    allowed_commands: tuple[str, ...] = ()
    next_override: AgentOverride = AgentOverride()
    spent: Spend = Spend()
    budget_from: Spend = Spend()
    """What had been spent when the user last said to go on past the budget."""

    stage: Stage = Stage.PREPARE
    interactive: bool = False
    include_changes: bool = False
    allow_failing: bool = False
    answered: frozenset[str] = frozenset()
    dirty: tuple[str, ...] = ()
    base: str = ""
    snapshot: str = ""
    head: str = ""

    detected: tuple[str, ...] = ()
    added: tuple[str, ...] = ()
    dropped: frozenset[str] = frozenset()
    tolerated: frozenset[str] = frozenset()

    agent_work: int = 0
    """Rises with each accepted task whose agent could change something."""
    unreviewed: bool = False
    """Whether any of that lacks the main review. No count can say, as tasks may have had theirs."""
    reviews: dict[str, Reviewing] = field(default_factory=dict)
    fix_rounds: int = 0
    checked: str | None = None
    final_checks: tuple[str, ...] = ()
    """Those that passed there."""
    checked_for_now: str | None = None
    merge: Literal["land", "catch-up"] | None = None
    land_asked: bool = False
    landed: str | None = None
    wants_archive: bool = False
    archive_tried: bool = False
    archived_to: str | None = None
    hand_off_tried: bool = False
    undoing: tuple[str, ...] = ()
    remark: str = ""
    """Something that could not be done and holds nothing up."""

    hold: Hold | None = None
    holds: int = 0
    paused: str | None = None
    cancelled: bool = False
    rest: Rest | None = None

    @property
    def checks(self) -> tuple[str, ...]:
        given = self.detected if self.policy.checks is None else self.policy.checks
        wanted = dict.fromkeys((*given, *self.added))
        return tuple(command for command in wanted if command not in self.dropped)

    @property
    def checks_edited(self) -> bool:
        return self.written_checks != self.policy.written_checks

    @property
    def completed(self) -> bool:
        return self.rest in ("completed", "completed_with_findings")

    @property
    def is_landed(self) -> bool:
        return self.completed and self.landed == self.head

    @property
    def ended(self) -> bool:
        """Whether the plan is free for another run."""
        return self.rest == "cancelled" or self.is_landed

    @property
    def written_plan(self) -> str | None:
        """The path of the plan that its team has put on disk."""
        writing = self.origin.writing
        done = writing and any(self.writes_the_plan(t) and t.verdict for t in self.tasks.values())
        return writing.path if writing and done else None

    def review_by(self, name: str) -> Reviewing:
        return self.reviews.get(name) or Reviewing()

    def is_turn(self, task: TaskRun) -> bool:
        return self.origin.goal and task.entry.mends is not None

    def is_goal(self, task: TaskRun) -> bool:
        return self.origin.goal and task.key == GOAL

    def needs_worker(self, task: TaskRun) -> bool:
        """A checkpoint needs an agent only once its checks have failed. A goal has its turns."""
        mending = bool(task.failure) and not self.is_goal(task)
        return task.spec.kind != "manual" and (not task.spec.checkpoint or mending)

    def writes_the_plan(self, task: TaskRun) -> bool:
        return self.origin.writing is not None and task.spec.role == "techlead"

    def wants(self, task: TaskRun) -> bool:
        if task.entry.mends or task.key in self.picked:
            return True
        return self.whole and not task.spec.optional

    def in_checkout(self, task: TaskRun) -> bool:
        return task.spec.kind != "manual" and (self.origin.in_place or task.spec.in_checkout)

    def frozen(self) -> "Run":
        """A copy that later events leave as it is."""
        twin = copy(self)
        twin.tasks = dict(self.tasks)
        twin.effects = dict(self.effects)
        twin.permissions = dict(self.permissions)
        twin.reviews = dict(self.reviews)
        return twin
