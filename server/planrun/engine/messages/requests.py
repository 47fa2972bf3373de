"""What a front end can ask of a run. The inbox stores these, under the same rules as events."""

from dataclasses import dataclass

from msgspec import field

from planrun.engine.messages.events import Settings
from planrun.engine.messages.values import AgentOverride, Tagged
from planrun.errors import PlanrunError


class Refusal(PlanrunError):
    """The request makes no sense for the run as it stands. Nothing was changed."""


class Continue(Tagged, frozen=True, tag="continue"):
    """Resume, and try again whatever failed or is stuck."""

    whole: bool = False
    picks: tuple[str, ...] = ()
    interactive: bool = False
    include_changes: bool = False
    allow_failing: bool = False
    drop_checks: tuple[str, ...] = ()
    flags: Settings = field(default_factory=dict)
    next_attempt: AgentOverride | None = None
    branch: str | None = None
    """The branch that the checkout was switched to, if the run should go on there."""
    known_failures: bool = False
    again: bool = False
    """Run the open tasks that have landed before, too. Picking one alone says as much of it."""


@dataclass(frozen=True, slots=True)
class Reply:
    choice: str
    text: str = ""


class Answer(Tagged, frozen=True, tag="answer"):
    """Replies to the questions at the start, by their ids."""

    replies: dict[str, Reply]


class Approve(Tagged, frozen=True, tag="approve"):
    task: str
    subject: str
    """What the person was shown."""


class Reject(Tagged, frozen=True, tag="reject"):
    task: str
    reason: str = ""


class Permit(Tagged, frozen=True, tag="permit"):
    """Answers workers' requests to use a tool."""

    ids: tuple[str, ...]
    allowed: bool
    always: bool = False
    instruction: str = ""


class Tune(Tagged, frozen=True, tag="tune"):
    """Changes settings, and nothing else."""

    flags: Settings


class SkipTask(Tagged, frozen=True, tag="skip"):
    task: str
    reason: str


class Waive(Tagged, frozen=True, tag="waive"):
    """Does without an optional reviewer."""

    reviewer: str
    reason: str


class Retry(Tagged, frozen=True, tag="retry"):
    task: str


class Rollback(Tagged, frozen=True, tag="rollback"):
    task: str


class Pause(Tagged, frozen=True, tag="pause"):
    pass


class Cancel(Tagged, frozen=True, tag="cancel"):
    force: bool = False


class LandRun(Tagged, frozen=True, tag="land"):
    """Lands the run, and accepts its doubts."""

    subject: str | None = None
    """Names the doubts that the person was shown."""


class Amend(Tagged, frozen=True, tag="amend"):
    """Adopts the edits of the plan and of the settings."""


class Look(Tagged, frozen=True, tag="look"):
    """Only makes sure that the run has seen the plan as it is saved now."""


class Say(Tagged, frozen=True, tag="say"):
    """Gives an instruction to every later attempt."""

    text: str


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
