"""The facts that make up a run. The journal holds nothing else about it.

A `type` is never renamed or given a new meaning, and a field is only added, with a default.
"""

from typing import Any, Literal

from msgspec import field

from planrun.engine.messages.effects import Effect
from planrun.engine.messages.phases import Phase, Rest
from planrun.engine.messages.tagged import Tagged
from planrun.engine.messages.values import (
    MAIN_REVIEW,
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

Settings = dict[str, Any]
"""Kept for the runtime; the engine never looks inside."""


class RunStarted(Tagged, frozen=True, tag="run-started"):
    origin: Origin
    policy: Policy
    settings: Settings = field(default_factory=dict)
    flags: Settings = field(default_factory=dict)


class SettingsAdopted(Tagged, frozen=True, tag="settings-adopted"):
    policy: Policy
    settings: Settings
    flags: Settings


class PlanRead(Tagged, frozen=True, tag="plan-read"):
    title: str
    text: str
    entries: tuple[TaskEntry, ...] = ()
    """Those that are new or changed."""
    order: tuple[str, ...] = ()
    error: str = ""
    """Why the plan cannot be understood. Whatever the user meant by it has not been taken up."""
    written_checks: str = ""


class TaskAdded(Tagged, frozen=True, tag="task-added"):
    entry: TaskEntry


class ScopeSet(Tagged, frozen=True, tag="scope-set"):
    whole: bool
    picked: tuple[str, ...]


class StartChosen(Tagged, frozen=True, tag="start-chosen"):
    """How the questions at the start are asked and answered."""

    again: bool
    interactive: bool = False
    include_changes: bool = False
    allow_failing: bool = False
    tolerated: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    added: tuple[str, ...] = ()
    answered: tuple[str, ...] = ()


class RunPrepared(Tagged, frozen=True, tag="run-prepared"):
    base: str
    head: str
    dirty: tuple[str, ...]
    detected: tuple[str, ...]


class EffectBegun(Tagged, frozen=True, tag="effect-begun"):
    effect_id: int = field(name="op")
    effect: Effect


class EffectSuspended(Tagged, frozen=True, tag="effect-suspended"):
    effect_id: int = field(name="op")


class EffectEnded(Tagged, frozen=True, tag="effect-ended"):
    effect_id: int = field(name="op")


class WorkerLost(Tagged, frozen=True, tag="worker-lost"):
    task: str | None
    where: str
    proven_gone: bool
    ref: str | None
    reason: str
    uncertain: bool
    """Whether the task may not run again until a person says so."""


class AttemptStarted(Tagged, frozen=True, tag="attempt-started"):
    task: str
    attempt: int
    role: str = ""
    """Empty when no agent works."""


class WorkSaved(Tagged, frozen=True, tag="work-saved"):
    task: str
    work: SavedWork | None
    finished: bool = False
    """Whether the worker ran to its end."""
    report: Report | None = None


class CandidateChecked(Tagged, frozen=True, tag="candidate-checked"):
    task: str
    candidate: Candidate


class TaskReviewed(Tagged, frozen=True, tag="task-reviewed"):
    task: str
    findings: tuple[Finding, ...]


class TaskMoved(Tagged, frozen=True, tag="task-moved"):
    task: str
    to: Phase
    reason: str = ""
    by: str | None = None
    """Set when a person asked for the move, which gives the task its retries back."""


class AttemptFailed(Tagged, frozen=True, tag="attempt-failed"):
    task: str
    reason: str
    detail: str
    final: bool
    spends_a_retry: bool = True


class GateOpened(Tagged, frozen=True, tag="gate-opened"):
    task: str
    gate: Gate


class GateApproved(Tagged, frozen=True, tag="gate-approved"):
    task: str
    subject: str
    by: str


class TaskBlocked(Tagged, frozen=True, tag="task-blocked"):
    task: str
    block: Block | None
    """None: it wakes."""


class TaskAccepted(Tagged, frozen=True, tag="task-accepted"):
    task: str
    commit: str
    """Empty if there was nothing to commit, not even a tick."""
    verdict: Verdict


class ChecksPassed(Tagged, frozen=True, tag="checks-passed"):
    """These of the plan's checks passed on the head. If that is all, waiting warnings end."""

    commit: str
    commands: tuple[str, ...]
    final: bool
    all_passed: bool
    for_now: bool = False
    """Failures were excused only because tasks remain."""


class HeadMoved(Tagged, frozen=True, tag="head-moved"):
    commit: str
    text_version: int | None = None


class ReviewRefused(Tagged, frozen=True, tag="review-refused"):
    task: str | None
    problem: str
    reviewer: str = MAIN_REVIEW


class RunReviewed(Tagged, frozen=True, tag="run-reviewed"):
    commit: str
    findings: tuple[Finding, ...]
    reviewer: str = MAIN_REVIEW
    summary: str = ""


class ReviewerReplaced(Tagged, frozen=True, tag="reviewer-replaced"):
    """Its next fallback takes over."""

    reviewer: str
    why: str
    task: str | None = None


class ReviewWaived(Tagged, frozen=True, tag="review-waived"):
    reviewer: str
    reason: str
    by: str


class TestsHandedOver(Tagged, frozen=True, tag="tests-handed-over"):
    """A tester found failures, so the task's further attempts are a developer's."""

    task: str


class PlanHandedOff(Tagged, frozen=True, tag="plan-handed-off"):
    problem: str = ""
    """Why its run did not start."""


class RunHeld(Tagged, frozen=True, tag="run-held"):
    hold: Hold | None
    """None: it goes on."""
    by: str | None = None


class MergeWanted(Tagged, frozen=True, tag="merge-wanted"):
    why: Literal["land", "catch-up"] | None


class LandAsked(Tagged, frozen=True, tag="land-asked"):
    by: str


class RunLanded(Tagged, frozen=True, tag="run-landed"):
    commit: str


class PlanArchived(Tagged, frozen=True, tag="plan-archived"):
    to: str | None
    problem: str = ""


class RollbackAsked(Tagged, frozen=True, tag="rollback-asked"):
    tasks: tuple[str, ...]
    by: str


class RolledBack(Tagged, frozen=True, tag="rolled-back"):
    tasks: tuple[str, ...]
    rewritten: tuple[tuple[str, str], ...] = ()
    problem: str = ""
    """Why nothing was undone."""


class Noted(Tagged, frozen=True, tag="noted"):
    text: str
    instruction: str | None = None


class Deviated(Tagged, frozen=True, tag="deviated"):
    task: str
    text: str


class PermissionAsked(Tagged, frozen=True, tag="permission-asked"):
    """Again for the same id, when it gains a suggestion or its deadline changes."""

    permission: Permission


class PermissionDecided(Tagged, frozen=True, tag="permission-decided"):
    id: str
    task: str | None
    what: str
    allowed: bool
    by: str
    instruction: str = ""
    always: str | None = None
    """A command that is allowed from now on."""


class Spent(Tagged, frozen=True, tag="spent"):
    task: str | None
    spend: Spend


class NextAgentChosen(Tagged, frozen=True, tag="next-attempt-recast"):
    override: AgentOverride = field(name="cast")


class BaseBranchChanged(Tagged, frozen=True, tag="base-branch-changed"):
    branch: str


class RunRecovered(Tagged, frozen=True, tag="run-recovered"):
    """It now lives in a clone that has its accepted commits and nothing else of it."""


class RunPaused(Tagged, frozen=True, tag="run-paused"):
    reason: str | None
    """None: it is resumed."""
    over_budget: bool = False


class CancelAsked(Tagged, frozen=True, tag="cancel-asked"):
    by: str
    force: bool = False


class Rested(Tagged, frozen=True, tag="rested"):
    """Nothing more happens until a person acts, or a blocked task wakes."""

    state: Rest


Event = (
    RunStarted
    | SettingsAdopted
    | PlanRead
    | TaskAdded
    | ScopeSet
    | StartChosen
    | RunPrepared
    | EffectBegun
    | EffectSuspended
    | EffectEnded
    | WorkerLost
    | AttemptStarted
    | WorkSaved
    | CandidateChecked
    | TaskReviewed
    | TaskMoved
    | AttemptFailed
    | GateOpened
    | GateApproved
    | TaskBlocked
    | TaskAccepted
    | ChecksPassed
    | HeadMoved
    | ReviewRefused
    | RunReviewed
    | ReviewerReplaced
    | ReviewWaived
    | TestsHandedOver
    | PlanHandedOff
    | RunHeld
    | MergeWanted
    | LandAsked
    | RunLanded
    | PlanArchived
    | RollbackAsked
    | RolledBack
    | Noted
    | Deviated
    | PermissionAsked
    | PermissionDecided
    | Spent
    | NextAgentChosen
    | BaseBranchChanged
    | RunRecovered
    | RunPaused
    | CancelAsked
    | Rested
)
