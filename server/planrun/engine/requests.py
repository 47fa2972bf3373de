"""What a front end can ask of a run. The inbox stores these, under the same rules as events."""

from dataclasses import dataclass, field
from typing import Literal

from planrun.engine.events import Settings
from planrun.engine.values import Cast
from planrun.errors import PlanrunError


class Refusal(PlanrunError):
    """The request makes no sense for the run as it stands. Nothing was changed."""


@dataclass(frozen=True, slots=True)
class Continue:
    """Resume, and try again whatever failed or is stuck."""

    whole: bool = False
    picks: tuple[str, ...] = ()
    interactive: bool = False
    include_changes: bool = False
    allow_failing: bool = False
    drop_checks: tuple[str, ...] = ()
    flags: Settings = field(default_factory=dict)
    next_attempt: Cast | None = None
    branch: str | None = None
    """The branch that the checkout was switched to, if the run should go on there."""
    type: Literal["continue"] = "continue"


@dataclass(frozen=True, slots=True)
class Reply:
    choice: str
    text: str = ""


@dataclass(frozen=True, slots=True)
class Answer:
    replies: dict[str, Reply]
    type: Literal["answer"] = "answer"


@dataclass(frozen=True, slots=True)
class Approve:
    task: str
    subject: str
    """What the person was shown."""
    type: Literal["approve"] = "approve"


@dataclass(frozen=True, slots=True)
class Reject:
    task: str
    reason: str = ""
    type: Literal["reject"] = "reject"


@dataclass(frozen=True, slots=True)
class Permit:
    ids: tuple[str, ...]
    allowed: bool
    always: bool = False
    instruction: str = ""
    type: Literal["permit"] = "permit"


@dataclass(frozen=True, slots=True)
class Tune:
    """Changes settings, and nothing else."""

    flags: Settings
    type: Literal["tune"] = "tune"


@dataclass(frozen=True, slots=True)
class SkipTask:
    task: str
    reason: str
    type: Literal["skip"] = "skip"


@dataclass(frozen=True, slots=True)
class Waive:
    reviewer: str
    reason: str
    type: Literal["waive"] = "waive"


@dataclass(frozen=True, slots=True)
class Retry:
    task: str
    type: Literal["retry"] = "retry"


@dataclass(frozen=True, slots=True)
class Rollback:
    task: str
    type: Literal["rollback"] = "rollback"


@dataclass(frozen=True, slots=True)
class Pause:
    type: Literal["pause"] = "pause"


@dataclass(frozen=True, slots=True)
class Cancel:
    force: bool = False
    type: Literal["cancel"] = "cancel"


@dataclass(frozen=True, slots=True)
class LandRun:
    type: Literal["land"] = "land"


@dataclass(frozen=True, slots=True)
class Amend:
    type: Literal["amend"] = "amend"


@dataclass(frozen=True, slots=True)
class Look:
    """Only makes sure that the run has seen the plan as it is saved now."""

    type: Literal["look"] = "look"


@dataclass(frozen=True, slots=True)
class Say:
    text: str
    type: Literal["say"] = "say"


Request = (
    Continue
    | Answer
    | Approve
    | Reject
    | Permit
    | Tune
    | SkipTask
    | Waive
    | Retry
    | Rollback
    | Pause
    | Cancel
    | LandRun
    | Amend
    | Look
    | Say
)
