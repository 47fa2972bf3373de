"""The facts that make up a run. The journal holds nothing else about it.

A `type` is never renamed or given a new meaning, and a field is only added, with a default.
"""

from typing import Any, Literal

from msgspec import field

from planrun.engine.messages import values
from planrun.engine.messages.conversation import Comment, Exchange
from planrun.engine.messages.effects import Effect, Refused
from planrun.engine.messages.kept import Kept
from planrun.engine.messages.phases import Phase, Rest
from planrun.engine.messages.values import MAIN_REVIEW, Tagged
from planrun.engine.messages.verdict import Verdict

Settings = dict[str, Any]
"""Kept for the runtime; the engine never looks inside."""


class RunStarted(Tagged, frozen=True, tag="run-started"):
    origin: values.Origin
    policy: values.Policy
    settings: Settings = field(default_factory=dict)
    flags: Settings = field(default_factory=dict)


class SettingsAdopted(Tagged, frozen=True, tag="settings-adopted"):
    """A person had the run take up changed settings or flags."""

    policy: values.Policy
    settings: Settings
    flags: Settings


class PlanRead(Tagged, frozen=True, tag="plan-read"):
    title: str
    text: str
    entries: tuple[values.TaskEntry, ...] = ()
    """The tasks that are new or changed."""
    order: tuple[str, ...] = ()
    error: str = ""
    """Why the plan cannot be understood. Whatever the user meant by it has not been taken up."""
    written_checks: str = ""


class PlanPutBack(Tagged, frozen=True, tag="plan-put-back"):
    """Git took the run's marks out of the user's file, as `git stash` does."""


class TaskAdded(Tagged, frozen=True, tag="task-added"):
    """The run added a fix task."""

    entry: values.TaskEntry


class ScopeSet(Tagged, frozen=True, tag="scope-set"):
    """Which tasks the run is to do: all required ones if `whole`, and those `picked`."""

    whole: bool
    picked: tuple[str, ...]


class StartChosen(Tagged, frozen=True, tag="start-chosen"):
    """The options and answers for the start. With `again` it is repeated, else the work begins."""

    again: bool
    interactive: bool = False
    include_changes: bool = False
    allow_failing: bool = False
    tolerated: tuple[str, ...] = ()
    dropped: tuple[str, ...] = ()
    added: tuple[str, ...] = ()
    answered: tuple[str, ...] = ()
    known_failures: bool = False
    unchecked: bool = False
    """The user chose to go on without a check."""
    repeated: tuple[str, ...] = ()
    """The tasks that have landed before, and that the user wants run again."""
    reticked: tuple[str, ...] = ()
    """Those that the user wants ticked again instead."""
    failures: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By check: what fails at the start."""
    gate_outside_effects: bool = False
    """The user wants to approve each task that has an outside effect, for the rest of the run."""


class SandboxChosen(Tagged, frozen=True, tag="sandbox-chosen"):
    """It holds for the commands that begin from now on."""

    sandbox: values.Sandboxing


class RunPrepared(Tagged, frozen=True, tag="run-prepared"):
    base: str
    head: str
    dirty: tuple[str, ...]
    detected: tuple[str, ...]
    surveyed: bool = False
    """Whether `detected` covers every project. The first release looked only at the root."""


class ChecksLeftOut(Tagged, frozen=True, tag="checks-left-out"):
    """Optional checks and setup commands that failed at the start."""

    results: tuple[values.CheckResult, ...]


class EffectBegun(Tagged, frozen=True, tag="effect-begun"):
    effect_id: int = field(name="op")
    effect: Effect


class EffectSuspended(Tagged, frozen=True, tag="effect-suspended"):
    """A pause froze its process, which goes on when the run is resumed."""

    effect_id: int = field(name="op")


class EffectEnded(Tagged, frozen=True, tag="effect-ended"):
    effect_id: int = field(name="op")


class WorkerLost(Tagged, frozen=True, tag="worker-lost"):
    """Nobody knows how a process ended. Unless `proven_gone`, it may still be running."""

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
    """What the task's attempts have made so far. With no `work`, that is dropped."""

    task: str
    work: values.SavedWork | None
    finished: bool = False
    """Whether the worker ran to its end."""
    report: values.Report | None = None


class WorkKept(Tagged, frozen=True, tag="work-kept"):
    """Something that no accepted commit holds was put where the user can find it."""

    kept: Kept


class ChecksSpared(Tagged, frozen=True, tag="checks-spared"):
    """These did not run at the start, since they had just passed on the same code."""

    commands: tuple[str, ...]


class CandidateMade(Tagged, frozen=True, tag="candidate-made"):
    """Its checks are about to run. The next task in the queue may build on it meanwhile."""

    task: str
    commit: str


class ResultHeld(Tagged, frozen=True, tag="result-held"):
    """What came of verifying a task behind others. It counts once those are accepted."""

    task: str
    candidate: values.Candidate | None = None
    refused: Refused | None = None
    block: values.Block | None = None


class ChecksCollided(Tagged, frozen=True, tag="checks-collided"):
    """The checks may disturb each other, so they take turns from now on."""

    why: str


class CandidateChecked(Tagged, frozen=True, tag="candidate-checked"):
    task: str
    candidate: values.Candidate


class ReportAsked(Tagged, frozen=True, tag="report-asked"):
    """The verdict on a candidate waits for the report that its worker did not give."""

    task: str


class ReportGiven(Tagged, frozen=True, tag="report-given"):
    task: str
    report: values.Report | None
    """None if it gave none again."""


class Replied(Tagged, frozen=True, tag="replied"):
    task: str
    exchange: Exchange


class TaskOpened(Tagged, frozen=True, tag="task-opened"):
    """A person has taken the task over, and no worker starts on it."""

    task: str
    by: str | None
    """None when they give it back."""


class WorkSubmitted(Tagged, frozen=True, tag="work-submitted"):
    """A person's work is the task's next attempt."""

    task: str
    work: values.SavedWork
    by: str


class Commented(Tagged, frozen=True, tag="commented"):
    comment: Comment


class CommentWithdrawn(Tagged, frozen=True, tag="comment-withdrawn"):
    id: int


class CommentsSent(Tagged, frozen=True, tag="comments-sent"):
    ids: tuple[int, ...]
    task: str


class CommentsReturned(Tagged, frozen=True, tag="comments-returned"):
    """The task that they were sent to is no more, so they are unsent again."""

    task: str


class TaskReviewed(Tagged, frozen=True, tag="task-reviewed"):
    task: str
    findings: tuple[values.Finding, ...]


class TaskMoved(Tagged, frozen=True, tag="task-moved"):
    task: str
    to: Phase
    reason: str = ""
    by: str | None = None
    """Set when a person asked for the move, which gives the task its retries back."""


class AttemptFailed(Tagged, frozen=True, tag="attempt-failed"):
    """The task is tried again, unless the failure is `final`."""

    task: str
    reason: str
    detail: str
    final: bool
    spends_a_retry: bool = True
    for_proof: bool = False
    """Its work passed, and goes back only for a test that shows it."""
    for_stated: bool = False
    """It goes back only because a stated check did not pass."""


class GateOpened(Tagged, frozen=True, tag="gate-opened"):
    task: str
    gate: values.Gate


class GateApproved(Tagged, frozen=True, tag="gate-approved"):
    task: str
    subject: str
    by: str


class TaskBlocked(Tagged, frozen=True, tag="task-blocked"):
    task: str
    block: values.Block | None
    """None when the block is lifted."""


class TaskAccepted(Tagged, frozen=True, tag="task-accepted"):
    task: str
    commit: str
    """Empty if there was nothing to commit, not even a tick."""
    verdict: Verdict


class VerdictRevised(Tagged, frozen=True, tag="verdict-revised"):
    """An accepted task's group was examined, or a person accepted its doubts."""

    task: str
    verdict: Verdict
    checked_with: tuple[str, ...] = ()
    """The tasks whose work the new verdict rests on as well."""


class FlakesSeen(Tagged, frozen=True, tag="flakes-seen"):
    """These tests or checks both failed and passed on the same code."""

    flaky: tuple[str, ...]


class ChecksPassed(Tagged, frozen=True, tag="checks-passed"):
    """These of the plan's checks passed on the head. `all_passed` ends caveats that awaited it."""

    commit: str
    commands: tuple[str, ...]
    final: bool
    all_passed: bool
    for_now: bool = False
    """Failures were excused only because tasks remain."""


class HeadMoved(Tagged, frozen=True, tag="head-moved"):
    commit: str
    text_version: int | None = None
    """The version of the plan's text that the commit holds. 0 is none; None leaves it as it was."""
    joined: values.Joined | None = None
    revisions: int = 0
    """If set, it has the last head's files, and the verdicts as of this `Run.revisions`."""


class ReviewRefused(Tagged, frozen=True, tag="review-refused"):
    """A review does not count, as when it gave no report or named another commit."""

    task: str | None
    problem: str
    reviewer: str = MAIN_REVIEW


class RunReviewed(Tagged, frozen=True, tag="run-reviewed"):
    commit: str
    findings: tuple[values.Finding, ...]
    reviewer: str = MAIN_REVIEW
    summary: str = ""


class ReviewerReplaced(Tagged, frozen=True, tag="reviewer-replaced"):
    """A reviewer could not deliver, so its next fallback takes over."""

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
    """A team's run tried to start the run of the plan that it wrote."""

    problem: str = ""
    """Why that run did not start."""


class RunHeld(Tagged, frozen=True, tag="run-held"):
    hold: values.Hold | None
    """None when the hold is lifted."""
    by: str | None = None


class MergeWanted(Tagged, frozen=True, tag="merge-wanted"):
    """The user's branch is to be merged into the run's. With no `why`, that is over."""

    why: Literal["land", "catch-up", "include"] | None
    """`include` takes in only the commits that somebody made on the run's own branch."""


class LandAsked(Tagged, frozen=True, tag="land-asked"):
    by: str
    pull: bool = False


class RunLanded(Tagged, frozen=True, tag="run-landed"):
    """`commit` is on the user's branch, or the run is of a kind with nothing to land."""

    commit: str
    landed_as: str | None = None
    """Set if it is there only by its content, as a part of this commit."""


class PullRequestChosen(Tagged, frozen=True, tag="pull-request-chosen"):
    """A person wants the run to land by a pull request, whatever its settings say."""

    by: str
    keeps_ticks: bool = False
    """The user has committed them, so taking them back would be a change of their plan."""


class PushWithheld(Tagged, frozen=True, tag="push-withheld"):
    """A chat agent has set the run going, so it pushes only when a person asks."""

    withheld: bool


class RunPushed(Tagged, frozen=True, tag="run-pushed"):
    commit: str
    remote: str
    url: str
    """Of its pull request. Empty if none is known to be open."""
    problem: str = ""


class RequestMerged(Tagged, frozen=True, tag="request-merged"):
    """The remote has the work of `commit` on its base branch, and the user's branch has not."""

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
    """A line for the plan's notes. An `instruction` is also given to every later attempt."""

    text: str
    instruction: str | None = None
    task: str | None = None
    """The task in whose commit the note belongs."""


class Deviated(Tagged, frozen=True, tag="deviated"):
    """A worker said that it departs from the plan."""

    task: str
    text: str


class PermissionAsked(Tagged, frozen=True, tag="permission-asked"):
    """Emitted again for the same id when it gains a suggestion or its deadline changes."""

    permission: values.Permission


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
    spend: values.Spend


class NextAgentChosen(Tagged, frozen=True, tag="next-attempt-recast"):
    """A person chose the agent or model for the next attempt or review only."""

    override: values.AgentOverride = field(name="cast")


class BaseBranchChanged(Tagged, frozen=True, tag="base-branch-changed"):
    branch: str


class RunRecovered(Tagged, frozen=True, tag="run-recovered"):
    """The run now lives in a clone that has its accepted commits and no unaccepted work."""


class RunPaused(Tagged, frozen=True, tag="run-paused"):
    reason: str | None
    """None when the run is resumed."""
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
    | PlanPutBack
    | TaskAdded
    | ScopeSet
    | StartChosen
    | SandboxChosen
    | RunPrepared
    | ChecksLeftOut
    | EffectBegun
    | EffectSuspended
    | EffectEnded
    | WorkerLost
    | AttemptStarted
    | WorkSaved
    | WorkKept
    | ChecksSpared
    | CandidateMade
    | ResultHeld
    | ChecksCollided
    | CandidateChecked
    | ReportAsked
    | ReportGiven
    | Replied
    | TaskOpened
    | WorkSubmitted
    | Commented
    | CommentWithdrawn
    | CommentsSent
    | CommentsReturned
    | TaskReviewed
    | TaskMoved
    | AttemptFailed
    | GateOpened
    | GateApproved
    | TaskBlocked
    | TaskAccepted
    | VerdictRevised
    | FlakesSeen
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
    | PullRequestChosen
    | PushWithheld
    | RunPushed
    | RequestMerged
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
