"""What the engine asks the runtime to do, and what can come of it.

The journal records an effect before it is performed. After a crash it is performed again under the
same number, so each one must find out whether it has already happened.
"""

from dataclasses import dataclass
from typing import Literal

from planrun.engine.values import (
    MAIN_REVIEW,
    Block,
    Candidate,
    CheckResult,
    Report,
    SavedWork,
    Verdict,
)


@dataclass(frozen=True, slots=True)
class Prepare:
    include_changes: bool
    type: Literal["prepare"] = "prepare"


@dataclass(frozen=True, slots=True)
class CheckHead:
    commit: str
    type: Literal["check"] = "check"


@dataclass(frozen=True, slots=True)
class Work:
    task: str
    attempt: int
    onto: str
    type: Literal["work"] = "work"


@dataclass(frozen=True, slots=True)
class Verify:
    task: str
    onto: str
    type: Literal["verify"] = "verify"


@dataclass(frozen=True, slots=True)
class Review:
    commit: str
    task: str | None = None
    """Set when one task's candidate is reviewed, not the whole run."""
    reviewer: str = MAIN_REVIEW
    type: Literal["review"] = "review"


@dataclass(frozen=True, slots=True)
class Accept:
    task: str
    candidate: str
    onto: str
    verdict: Verdict
    text_version: int
    type: Literal["accept"] = "accept"


@dataclass(frozen=True, slots=True)
class Record:
    """Commit the skips, notes and edits that no task's commit has carried."""

    text_version: int
    type: Literal["record"] = "record"


@dataclass(frozen=True, slots=True)
class Merge:
    """Bring the user's branch into the run's."""

    to_land: bool
    type: Literal["merge"] = "merge"


@dataclass(frozen=True, slots=True)
class Undo:
    tasks: tuple[str, ...]
    type: Literal["undo"] = "undo"


@dataclass(frozen=True, slots=True)
class Land:
    commit: str
    type: Literal["land"] = "land"


@dataclass(frozen=True, slots=True)
class Archive:
    type: Literal["archive"] = "archive"


@dataclass(frozen=True, slots=True)
class HandOff:
    """Start the run of the plan that this one wrote."""

    type: Literal["hand-off"] = "hand-off"


Effect = (
    Prepare
    | CheckHead
    | Work
    | Verify
    | Review
    | Accept
    | Record
    | Merge
    | Undo
    | Land
    | Archive
    | HandOff
)

MOVES_A_BRANCH = (Prepare, Accept, Record, Merge, Undo, Land, Archive, HandOff)
"""These are short and cannot be abandoned half-way, so requests wait for them."""


def task_of(effect: Effect) -> str | None:
    return effect.task if isinstance(effect, Work | Verify | Review | Accept) else None


@dataclass(frozen=True, slots=True)
class Prepared:
    base: str
    head: str
    dirty: tuple[str, ...] = ()
    detected: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Checked:
    results: tuple[CheckResult, ...]


@dataclass(frozen=True, slots=True)
class Worked:
    status: Literal["ended", "failed", "stopped", "blocked"]
    work: SavedWork
    report: Report | None = None
    reason: str = ""
    detail: str = ""
    block: Block | None = None


@dataclass(frozen=True, slots=True)
class Verified:
    candidate: Candidate


@dataclass(frozen=True, slots=True)
class Refused:
    """The work cannot become a candidate, or the branch cannot move as asked."""

    reason: str
    detail: str = ""
    work: SavedWork | None = None
    """The work as it now stands, after a conflict."""
    drop_work: bool = False
    overtaken: bool = False
    """It conflicts with work that was accepted meanwhile, which is no fault of its own."""


@dataclass(frozen=True, slots=True)
class Reviewed:
    report: Report | None
    problem: str = ""
    """Why there is no report that counts."""


@dataclass(frozen=True, slots=True)
class HeadAt:
    commit: str
    rewritten: tuple[tuple[str, str], ...] = ()
    """Old and new commit of each task that an undo had to replay."""


@dataclass(frozen=True, slots=True)
class Landed:
    archived_to: str | None = None


@dataclass(frozen=True, slots=True)
class BaseMoved:
    """The user's branch has commits that the run's has not."""


@dataclass(frozen=True, slots=True)
class Blocked:
    block: Block


@dataclass(frozen=True, slots=True)
class Stopped:
    """Ended on request, before it had a result."""


@dataclass(frozen=True, slots=True)
class Suspended:
    """A shell step is frozen by a pause. Ending it would leave its side effects half done."""


@dataclass(frozen=True, slots=True)
class Lost:
    """A worker ran, but how it ended or what it made cannot be known."""

    reason: str
    where: str
    proven_gone: bool
    ref: str | None = None


Outcome = (
    Prepared
    | Checked
    | Worked
    | Verified
    | Refused
    | Reviewed
    | HeadAt
    | Landed
    | BaseMoved
    | Blocked
    | Stopped
    | Suspended
    | Lost
)
