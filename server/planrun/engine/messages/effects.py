"""What the engine asks the runtime to do, and what can come of it.

The journal records an effect before it is performed. After a crash it is performed again under the
same number, so each one must find out whether it has already happened.
"""

from typing import Literal

from msgspec import Struct

from planrun.engine.messages import values
from planrun.engine.messages.values import MAIN_REVIEW, Tagged
from planrun.engine.messages.verdict import Caveat, Examination, Verdict


class Prepare(Tagged, frozen=True, tag="prepare"):
    """Create the run's branch from the user's."""

    include_changes: bool


class CheckHead(Tagged, frozen=True, tag="check"):
    """Run the plan's checks on the run's head, at the start or at the finish."""

    commit: str


class PrepareLane(Tagged, frozen=True, tag="prepare-lane"):
    """Set up a further lane at `commit`, while the first checks run."""

    commit: str
    lanes: int
    """How many the run has once all of these are ready."""


class Work(Tagged, frozen=True, tag="work"):
    """Run a task's worker, starting from the commit `onto`."""

    task: str
    attempt: int
    onto: str


class Verify(Tagged, frozen=True, tag="verify"):
    """Make a task's work into a candidate on top of `onto`, and check it."""

    task: str
    onto: str
    """The run's head, or the candidate of the task ahead of it in the queue."""


class Review(Tagged, frozen=True, tag="review"):
    commit: str
    task: str | None = None
    """Set when one task's candidate is reviewed, not the whole run."""
    reviewer: str = MAIN_REVIEW


class AskForReport(Tagged, frozen=True, tag="report"):
    """Have a worker that gave no report look at its candidate, change nothing, and give one."""

    task: str
    commit: str


class Accept(Tagged, frozen=True, tag="accept"):
    """Move the run's branch from `onto` to a task's candidate."""

    task: str
    candidate: str
    onto: str
    verdict: Verdict
    text_version: int


class Record(Tagged, frozen=True, tag="record"):
    """Commit the skips, notes and edits that belong to no task's commit."""

    text_version: int
    revisions: int = 0
    """If set, it commits the revised verdicts instead, as of this `Run.revisions`."""


class Merge(Tagged, frozen=True, tag="merge"):
    """Bring the user's commits on the run's branch into its head, and then the user's branch."""

    to_land: bool
    own_branch_only: bool = False


class Undo(Tagged, frozen=True, tag="undo"):
    """Take these tasks' work off the run's branch."""

    tasks: tuple[str, ...]


class Land(Tagged, frozen=True, tag="land"):
    """Fast-forward the user's branch to `commit`."""

    commit: str
    by_pulling: bool = False
    """Its pull request is merged, so the work is to come from the remote."""


class Push(Tagged, frozen=True, tag="push"):
    """Push `commit` as the run's branch, and open or update its pull request."""

    commit: str


class Archive(Tagged, frozen=True, tag="archive"):
    """Move a finished plan to its archive."""


class HandOff(Tagged, frozen=True, tag="hand-off"):
    """Start the run of the plan that this one wrote."""


Effect = (
    Prepare
    | CheckHead
    | PrepareLane
    | Work
    | Verify
    | Review
    | AskForReport
    | Accept
    | Record
    | Merge
    | Undo
    | Land
    | Push
    | Archive
    | HandOff
)

MOVES_A_BRANCH = (Prepare, Accept, Record, Merge, Undo, Land, Push, Archive, HandOff)
"""These effects are short and cannot be abandoned half-way, so requests wait for them."""


def task_of(effect: Effect) -> str | None:
    of_a_task = Work | Verify | Review | AskForReport | Accept
    return effect.task if isinstance(effect, of_a_task) else None


class Outcome(Struct, frozen=True):
    """What came of an effect. The journal stores only the events that follow from it."""


class Prepared(Outcome, frozen=True):
    base: str
    head: str
    dirty: tuple[str, ...] = ()
    detected: tuple[str, ...] = ()


class Checked(Outcome, frozen=True):
    results: tuple[values.CheckResult, ...]
    examination: Examination | None = None
    """Of a group whose last task did not run."""
    doubts: tuple[Caveat, ...] = ()
    """Where one task rewrote a test, and a later task broke what it used to expect."""
    stated: tuple[values.CheckResult, ...] = ()
    """Those of the plan's stated checks, if its work is complete."""
    stated_examination: Examination | None = None
    """Of the whole run, by those that passed."""
    lifted: tuple[Caveat, ...] = ()
    """The doubts about tests that pass in their old form again."""
    spared: tuple[str, ...] = ()
    """The first checks that did not run, since they had just passed on this code."""


class Worked(Outcome, frozen=True):
    status: Literal["ended", "failed", "stopped", "blocked"]
    work: values.SavedWork
    report: values.Report | None = None
    reason: str = ""
    detail: str = ""
    block: values.Block | None = None


class Verified(Outcome, frozen=True):
    candidate: values.Candidate


class Refused(Outcome, frozen=True):
    """The work cannot become a candidate, or the branch cannot move as asked."""

    reason: str
    detail: str = ""
    work: values.SavedWork | None = None
    """The work as it now stands, after a conflict."""
    drop_work: bool = False
    overtaken: bool = False
    """It conflicts with work that was accepted meanwhile, which is no fault of its own."""
    by_the_sandbox: bool = False


class Reviewed(Outcome, frozen=True):
    report: values.Report | None
    problem: str = ""
    """Why there is no report that counts."""


class HeadAt(Outcome, frozen=True):
    """The effect succeeded, and the run's branch is now at `commit`."""

    commit: str
    rewritten: tuple[tuple[str, str], ...] = ()
    """Old and new commit of each task that an undo had to replay."""
    plan_behind: bool = False
    """Whether an accepted commit leaves edits, skips or notes of the plan to a later `Record`."""
    joined: values.Joined | None = None
    met_others: bool = False
    """Somebody else had committed on the branch. That is set aside for a `Merge`."""


class Conflicted(Outcome, frozen=True):
    conflict: values.Conflict


class Landed(Outcome, frozen=True):
    """`Land`, `Archive` or `HandOff` succeeded."""

    archived_to: str | None = None
    landed_as: str | None = None
    """The commit of the user's that has the run's work, if that came by a squash or a rebase."""


class Pushed(Outcome, frozen=True):
    remote: str
    url: str = ""
    problem: str = ""
    """Why no pull request was opened or updated."""


class MergedUpstream(Outcome, frozen=True):
    """The pull request is merged, and the user has yet to pull that."""


class BaseMoved(Outcome, frozen=True):
    """There are commits that the run's head must have first."""


class Blocked(Outcome, frozen=True):
    """Something outside the work is in the way, so no retry is spent."""

    block: values.Block


class Stopped(Outcome, frozen=True):
    """Ended on request, before it had a result."""


class Suspended(Outcome, frozen=True):
    """A shell step is frozen by a pause. Ending it would leave its side effects half done."""


class Lost(Outcome, frozen=True):
    """A worker ran, but how it ended or what it made cannot be known."""

    reason: str
    where: str
    proven_gone: bool
    ref: str | None = None
