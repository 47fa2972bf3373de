"""The facts that make up a run. The journal holds nothing else about it.

A `type` is never renamed or given a new meaning, and a field is only added, with a default.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from planrun.engine.effects import Effect
from planrun.engine.phases import Phase, Rest
from planrun.engine.values import (
    MAIN_REVIEW,
    Block,
    Candidate,
    Cast,
    Entry,
    Finding,
    Gate,
    Hold,
    Origin,
    Permission,
    Policy,
    Report,
    SavedWork,
    Spend,
    Verdict,
)

Settings = dict[str, Any]
"""Kept for the runtime; the engine never looks inside."""


@dataclass(frozen=True, slots=True)
class RunStarted:
    origin: Origin
    policy: Policy
    settings: Settings = field(default_factory=dict)
    flags: Settings = field(default_factory=dict)
    type: Literal["run-started"] = "run-started"


@dataclass(frozen=True, slots=True)
class SettingsAdopted:
    policy: Policy
    settings: Settings
    flags: Settings
    type: Literal["settings-adopted"] = "settings-adopted"


@dataclass(frozen=True, slots=True)
class PlanRead:
    title: str
    text: str
    entries: tuple[Entry, ...] = ()
    """Those that are new or changed."""
    order: tuple[str, ...] = ()
    error: str = ""
    """Why the plan cannot be understood. Whatever the user meant by it has not been taken up."""
    written_checks: str = ""
    type: Literal["plan-read"] = "plan-read"


@dataclass(frozen=True, slots=True)
class TaskAdded:
    entry: Entry
    type: Literal["task-added"] = "task-added"


@dataclass(frozen=True, slots=True)
class ScopeSet:
    whole: bool
    picked: tuple[str, ...]
    type: Literal["scope-set"] = "scope-set"


@dataclass(frozen=True, slots=True)
class StartChosen:
    """How the questions at the start are asked and answered."""

    again: bool
    interactive: bool = False
    include_changes: bool = False
    allow_failing: bool = False
    tolerated: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    added: tuple[str, ...] = ()
    answered: tuple[str, ...] = ()
    type: Literal["start-chosen"] = "start-chosen"


@dataclass(frozen=True, slots=True)
class RunPrepared:
    base: str
    head: str
    dirty: tuple[str, ...]
    detected: tuple[str, ...]
    type: Literal["run-prepared"] = "run-prepared"


@dataclass(frozen=True, slots=True)
class EffectBegun:
    op: int
    effect: Effect
    type: Literal["effect-begun"] = "effect-begun"


@dataclass(frozen=True, slots=True)
class EffectSuspended:
    op: int
    type: Literal["effect-suspended"] = "effect-suspended"


@dataclass(frozen=True, slots=True)
class EffectEnded:
    op: int
    type: Literal["effect-ended"] = "effect-ended"


@dataclass(frozen=True, slots=True)
class WorkerLost:
    task: str | None
    where: str
    proven_gone: bool
    ref: str | None
    reason: str
    uncertain: bool
    """Whether the task may not run again until a person says so."""
    type: Literal["worker-lost"] = "worker-lost"


@dataclass(frozen=True, slots=True)
class AttemptStarted:
    task: str
    attempt: int
    role: str = ""
    """Empty when no agent works."""
    type: Literal["attempt-started"] = "attempt-started"


@dataclass(frozen=True, slots=True)
class WorkSaved:
    task: str
    work: SavedWork | None
    finished: bool = False
    """Whether the worker ran to its end."""
    report: Report | None = None
    type: Literal["work-saved"] = "work-saved"


@dataclass(frozen=True, slots=True)
class CandidateChecked:
    task: str
    candidate: Candidate
    type: Literal["candidate-checked"] = "candidate-checked"


@dataclass(frozen=True, slots=True)
class TaskReviewed:
    task: str
    findings: tuple[Finding, ...]
    type: Literal["task-reviewed"] = "task-reviewed"


@dataclass(frozen=True, slots=True)
class TaskMoved:
    task: str
    to: Phase
    reason: str = ""
    by: str | None = None
    """Set when a person asked for the move, which gives the task its retries back."""
    type: Literal["task-moved"] = "task-moved"


@dataclass(frozen=True, slots=True)
class AttemptFailed:
    task: str
    reason: str
    detail: str
    final: bool
    spends_a_retry: bool = True
    type: Literal["attempt-failed"] = "attempt-failed"


@dataclass(frozen=True, slots=True)
class GateOpened:
    task: str
    gate: Gate
    type: Literal["gate-opened"] = "gate-opened"


@dataclass(frozen=True, slots=True)
class GateApproved:
    task: str
    subject: str
    by: str
    type: Literal["gate-approved"] = "gate-approved"


@dataclass(frozen=True, slots=True)
class TaskBlocked:
    task: str
    block: Block | None
    """None: it wakes."""
    type: Literal["task-blocked"] = "task-blocked"


@dataclass(frozen=True, slots=True)
class TaskAccepted:
    task: str
    commit: str
    """Empty if there was nothing to commit, not even a tick."""
    verdict: Verdict
    type: Literal["task-accepted"] = "task-accepted"


@dataclass(frozen=True, slots=True)
class ChecksPassed:
    """These of the plan's checks passed on the head. If that is all, waiting warnings end."""

    commit: str
    commands: tuple[str, ...]
    final: bool
    all_passed: bool
    for_now: bool = False
    """Failures were excused only because tasks remain."""
    type: Literal["checks-passed"] = "checks-passed"


@dataclass(frozen=True, slots=True)
class HeadMoved:
    commit: str
    text_version: int | None = None
    type: Literal["head-moved"] = "head-moved"


@dataclass(frozen=True, slots=True)
class ReviewRefused:
    task: str | None
    problem: str
    reviewer: str = MAIN_REVIEW
    type: Literal["review-refused"] = "review-refused"


@dataclass(frozen=True, slots=True)
class RunReviewed:
    commit: str
    findings: tuple[Finding, ...]
    reviewer: str = MAIN_REVIEW
    summary: str = ""
    type: Literal["run-reviewed"] = "run-reviewed"


@dataclass(frozen=True, slots=True)
class ReviewerReplaced:
    """Its next fallback takes over."""

    reviewer: str
    why: str
    task: str | None = None
    type: Literal["reviewer-replaced"] = "reviewer-replaced"


@dataclass(frozen=True, slots=True)
class ReviewWaived:
    reviewer: str
    reason: str
    by: str
    type: Literal["review-waived"] = "review-waived"


@dataclass(frozen=True, slots=True)
class TestsHandedOver:
    """A tester found failures, so the task's further attempts are a developer's."""

    task: str
    type: Literal["tests-handed-over"] = "tests-handed-over"


@dataclass(frozen=True, slots=True)
class PlanHandedOff:
    problem: str = ""
    """Why its run did not start."""
    type: Literal["plan-handed-off"] = "plan-handed-off"


@dataclass(frozen=True, slots=True)
class RunHeld:
    hold: Hold | None
    """None: it goes on."""
    by: str | None = None
    type: Literal["run-held"] = "run-held"


@dataclass(frozen=True, slots=True)
class MergeWanted:
    why: Literal["land", "catch-up"] | None
    type: Literal["merge-wanted"] = "merge-wanted"


@dataclass(frozen=True, slots=True)
class LandAsked:
    by: str
    type: Literal["land-asked"] = "land-asked"


@dataclass(frozen=True, slots=True)
class RunLanded:
    commit: str
    type: Literal["run-landed"] = "run-landed"


@dataclass(frozen=True, slots=True)
class PlanArchived:
    to: str | None
    problem: str = ""
    type: Literal["plan-archived"] = "plan-archived"


@dataclass(frozen=True, slots=True)
class RollbackAsked:
    tasks: tuple[str, ...]
    by: str
    type: Literal["rollback-asked"] = "rollback-asked"


@dataclass(frozen=True, slots=True)
class RolledBack:
    tasks: tuple[str, ...]
    rewritten: tuple[tuple[str, str], ...] = ()
    problem: str = ""
    """Why nothing was undone."""
    type: Literal["rolled-back"] = "rolled-back"


@dataclass(frozen=True, slots=True)
class Noted:
    text: str
    instruction: str | None = None
    type: Literal["noted"] = "noted"


@dataclass(frozen=True, slots=True)
class Deviated:
    task: str
    text: str
    type: Literal["deviated"] = "deviated"


@dataclass(frozen=True, slots=True)
class PermissionAsked:
    """Again for the same id, when it gains a suggestion or its deadline changes."""

    permission: Permission
    type: Literal["permission-asked"] = "permission-asked"


@dataclass(frozen=True, slots=True)
class PermissionDecided:
    id: str
    task: str | None
    what: str
    allowed: bool
    by: str
    instruction: str = ""
    always: str | None = None
    """A command that is allowed from now on."""
    type: Literal["permission-decided"] = "permission-decided"


@dataclass(frozen=True, slots=True)
class Spent:
    task: str | None
    spend: Spend
    type: Literal["spent"] = "spent"


@dataclass(frozen=True, slots=True)
class NextAttemptRecast:
    cast: Cast
    type: Literal["next-attempt-recast"] = "next-attempt-recast"


@dataclass(frozen=True, slots=True)
class BaseBranchChanged:
    branch: str
    type: Literal["base-branch-changed"] = "base-branch-changed"


@dataclass(frozen=True, slots=True)
class RunRecovered:
    """It now lives in a clone that has its accepted commits and nothing else of it."""

    type: Literal["run-recovered"] = "run-recovered"


@dataclass(frozen=True, slots=True)
class RunPaused:
    reason: str | None
    """None: it is resumed."""
    over_budget: bool = False
    type: Literal["run-paused"] = "run-paused"


@dataclass(frozen=True, slots=True)
class CancelAsked:
    by: str
    force: bool = False
    type: Literal["cancel-asked"] = "cancel-asked"


@dataclass(frozen=True, slots=True)
class Rested:
    """Nothing more happens until a person acts, or a blocked task wakes."""

    state: Rest
    type: Literal["rested"] = "rested"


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
    | NextAttemptRecast
    | BaseBranchChanged
    | RunRecovered
    | RunPaused
    | CancelAsked
    | Rested
)
