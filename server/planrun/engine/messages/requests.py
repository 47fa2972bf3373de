"""What a front end can ask of a run. The inbox stores these, under the same rules as events."""

from dataclasses import dataclass

from msgspec import field

from planrun.engine.messages.conversation import Place
from planrun.engine.messages.events import Settings
from planrun.engine.messages.kept import Kept
from planrun.engine.messages.values import AgentOverride, SavedWork, Tagged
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
    from_chat: bool = False
    """A chat agent asks. It sends no comment of the user's, and never brings a push about."""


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


class ReplyToWorker(Tagged, frozen=True, tag="reply"):
    task: str
    text: str
    subject: str | None = None
    """Names the question that the person was shown."""


class OpenTask(Tagged, frozen=True, tag="open"):
    """Takes a task over. Its worker is stopped, and none starts."""

    task: str


class Submit(Tagged, frozen=True, tag="submit"):
    """Has what a person made of an opened task checked as its work."""

    task: str
    work: SavedWork
    kept: tuple[Kept, ...] = ()


class HandBack(Tagged, frozen=True, tag="hand-back"):
    """Gives an opened task back to its worker."""

    task: str
    work: SavedWork | None = None
    """None if the person changed nothing."""
    kept: tuple[Kept, ...] = ()


class AddComment(Tagged, frozen=True, tag="comment"):
    text: str
    place: Place | None = None
    task: str | None = None


class WithdrawComment(Tagged, frozen=True, tag="withdraw-comment"):
    id: int


class Arrived(Tagged, frozen=True, tag="arrived"):
    """Tells a complete run that somebody has merged its head `commit`, as `landed_as`."""

    commit: str
    landed_as: str
    only_upstream: bool = False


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
    pull_request: bool = False
    pull: bool = False
    """Bring a merged request to the user's branch."""
    ticks_are_committed: bool = False
    """The user has committed their plan with all of the run's marks."""


class Amend(Tagged, frozen=True, tag="amend"):
    """Adopts the edits of the plan and of the settings."""


class Look(Tagged, frozen=True, tag="look"):
    """Only makes sure that the run has seen the plan as it is saved now."""


class Say(Tagged, frozen=True, tag="say"):
    """Gives an instruction to every later attempt."""

    text: str
    from_chat: bool = False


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
    | ReplyToWorker
    | OpenTask
    | Submit
    | HandBack
    | AddComment
    | WithdrawComment
    | Arrived
    | Rollback
    | Pause
    | Cancel
    | LandRun
    | Amend
    | Look
    | Say
)
