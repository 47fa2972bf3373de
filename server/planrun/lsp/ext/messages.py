"""Every message and command argument that planrun adds to LSP.

`client-vscode/src/protocol.ts` is generated from this, and `docs/protocol.md` lists it. Keys are in
camelCase, and lines count from 1.
"""

from operator import not_
from typing import Annotated, Literal

from pydantic import ConfigDict, Field
from pydantic.alias_generators import to_camel

from planrun import service
from planrun.lsp.ext.json_rpc import (
    ClientNotification,
    ClientRequest,
    Omittable,
    Payload,
    ServerNotification,
    ServerRequest,
)

# Commands

_TO_START = ("run", "answer", "team", "goal", "revise", "reading")
_TO_SHOW = ("log", "diff", "report", "preview", "browse")
_ON_A_TASK = ("approve", "reject", "skip", "retry", "rollback", "tick")
_ON_A_RUN = ("pause", "resume", "cancel", "land", "amend", "say", "approval", "parallel")
_TO_STEP_IN = ("reply", "open", "submit", "comment")
_TO_MAINTAIN = ("verify", "recover", "cleanup", "doctor")
_VERBS = (*_TO_START, *_TO_SHOW, *_ON_A_TASK, *_ON_A_RUN, *_TO_STEP_IN, *_TO_MAINTAIN)
VERBS_TO_CONFIRM = ("approve", "cancel", "rollback")
PLAN_COMMANDS = [f"planrun.{verb}" for verb in _VERBS]
CONFIRM = "planrun.confirm"
_PlanCommand = Annotated[str, Field(json_schema_extra={"enum": [*PLAN_COMMANDS]})]


class TextPrompt(Payload):
    """Text to ask the user for."""

    prompt: str
    required: bool


class Compared(Payload):
    """The commits of a diff. Pass it back unchanged: it keeps its meaning as the run goes on."""

    run: str
    key: str | None
    before: str
    after: str


class DiffLine(Payload):
    """A line of one side's text, as `planrun/changes` or `planrun/blob` gave it."""

    path: str
    side: service.Side
    line: int


class DiffSpot(DiffLine):
    compared: Compared
    thread: Omittable[str] = None
    """The id of the thread that a comment replies to."""


class PlanArgument(Payload):
    """The one argument of a command on a plan or a run. It needs `uri` or `run`."""

    __pydantic_config__ = ConfigDict(alias_generator=to_camel, coerce_numbers_to_str=True)

    uri: Omittable[str] = None
    run: Omittable[str] = None
    task: Omittable[str] = None
    line: Omittable[int] = None
    """In place of `task`: any line of the task."""
    text: Omittable[str] = None
    subject: Omittable[str] = None
    option: Omittable[str] = None
    check: Omittable[str] = None
    """The command that tells when a goal is met."""
    at: Omittable[str] = None
    """`FILE:LINE` for a comment on the newest work."""
    spot: Omittable[DiffSpot] = None
    """In place of `at`, for a comment in a diff."""
    input: Omittable[TextPrompt] = None
    """What a rich client asks for, and sends as `text`."""
    confirm: Omittable[bool] = None
    """Has the server ask the user first, where the command calls for that."""


class BoardArgument(Payload):
    """The one argument of a command on a task of the agents' board."""

    uri: str
    task: int
    subject: str | None = None


class OpenedFolder(Payload):
    uri: str
    title: str
    notes: list[str]


class CommandResult(Payload):
    run: str
    folder: Omittable[OpenedFolder] = None
    """What `planrun.open` has made ready."""


class PlanAction(Payload):
    title: str
    command: _PlanCommand
    arguments: Annotated[list[PlanArgument], Field(min_length=1, max_length=1)]
    input: TextPrompt | None
    main: bool
    """False for a rarer action, which belongs in a menu."""


class BoardAction(Payload):
    title: str
    command: Annotated[str, Field(json_schema_extra={"const": CONFIRM})]
    arguments: Annotated[list[BoardArgument], Field(min_length=1, max_length=1)]


class ConfirmationParams(PlanArgument):
    """A command that is about to be sent, with the keys of its argument."""

    command: _PlanCommand


class Confirmation(Payload):
    """What the user must see, and agree to, before a command is sent.

    Then send `argument` in place of the first. It holds only for what was shown.
    """

    kind: service.ConfirmationKind
    question: str
    detail: str
    """Whole, with its line breaks. For `changes`, `planrun/changes` has the files."""
    button: str
    argument: PlanArgument


class RemedyButton(Payload):
    kind: Literal["open", "init-repository", "terminal", "choose-agent"]
    title: str
    uri: str
    line: int


class RefusalData(Payload):
    """The `data` of a refusal that the user can mend."""

    remedy: RemedyButton


# planrun/state


class SandboxState(Payload):
    label: str
    gaps: str
    """What it leaves open. Empty if it is the full sandbox."""


class RunProgress(Payload):
    id: str
    state: service.RunState
    label: str
    tone: service.Tone
    accepted: int
    total: int
    activity: str
    landed: bool
    remarks: list[str]
    started_at: float
    """In seconds since 1970, like the other times."""
    changed_at: float
    ended_at: float | None
    estimate: str | None
    spent: str
    sandbox: SandboxState | None


class BoxState(Payload):
    """A checkbox. `start` and `end` are offsets in its line, in the negotiated encoding."""

    line: int
    start: int
    end: int
    ticked: bool
    owed: bool
    """Whether an edit to this box is on its way, if only once the run has landed."""


class TaskProgress(Payload):
    """How far a task has got. A fix task has only this, since it is not in the plan's text."""

    id: str
    title: str
    kind: str
    state: service.TaskState
    verified: bool
    checked: bool
    """Whether a run accepted it with no warning, and has no proof of it."""
    label: str
    detail: str
    deferred: bool
    """Whether its only warning is that its phase's checks are still to come."""
    account: str
    """What its agent said that it did."""
    spent_s: float | None
    working_since: float | None
    """The time since then is not in `spentS` yet."""
    actions: list[PlanAction]
    question: Omittable[str] = None
    """What its worker asks. Each option is the `text` of a `planrun.reply` in `actions`."""
    in_progress: Annotated[bool, Field(exclude_if=not_)] = False
    """Whether one of its boxes is marked `[-]` while no run has the task."""


class PlanTask(TaskProgress):
    line: int
    end_line: int
    owner: str
    depends_on: list[str]
    risk: str | None
    boxes: list[BoxState]


class GroupState(Payload):
    id: str
    title: str
    line: int
    tasks: list[str]
    accepted: int
    total: int
    """Like the plan's, it leaves out the optional tasks that nobody asked for."""
    actions: list[PlanAction]


class Lens(Payload):
    line: int
    title: str
    command: Omittable[_PlanCommand] = None
    argument: Omittable[PlanArgument] = None
    """Without `uri`, which is the plan's."""


class PromptState(Payload):
    """Something that needs the user now. Show each key once."""

    key: str
    task: str | None
    message: str
    diff_first: bool
    """Whether to open the task's diff unasked, since the answer depends on it."""
    from_edit: bool
    """Whether an edit to the plan raised it, which is no news to whoever is typing there."""
    actions: list[PlanAction]


class PlanState(Payload):
    uri: str
    file: str
    """The URI of its real path, which is the same however the plan was opened."""
    version: int | None
    """The document version that the lines refer to. Null when the plan is not open."""
    title: str
    line: int
    run: RunProgress | None
    actions: list[PlanAction]
    tasks: list[PlanTask]
    fixes: list[TaskProgress]
    groups: list[GroupState]
    prompts: list[PromptState]
    lenses: list[Lens]
    """In the order to show them. Empty when the plan is not open."""


class StateParams(Payload):
    plans: list[PlanState]


class UndoneParams(Payload):
    """An Undo or Redo has changed an open plan."""

    uri: str
    before: str
    """The text that it had."""


# planrun/ask


class AskChoice(Payload):
    id: str
    title: str
    input: TextPrompt | None


class AskQuestion(Payload):
    id: str
    message: str
    detail: str
    choices: list[AskChoice]


class AskParams(Payload):
    uri: str
    title: str
    questions: list[AskQuestion]


class AskAnswer(Payload):
    choice: str
    text: str | None = None


class AskResult(Payload):
    answers: dict[str, AskAnswer | None]
    """By the question's id."""


# The lists of plans, needs and agents' tasks, each in the order to show it


class FollowParams(Payload):
    uris: tuple[str, ...] = ()


class ListedPlan(Payload):
    uri: str
    file: str
    title: str
    place: str
    run: str | None
    """The id of the run that is shown."""
    current: bool
    """Whether that run is unfinished, or finished while this editor was open."""
    tone: service.Tone
    label: str
    accepted: int
    total: int
    activity: str
    finished: bool
    actions: list[PlanAction]


class ListedNeed(Payload):
    """A gate, failure or permission request that waits for the user."""

    key: str
    uri: str
    file: str
    plan: str
    task: str | None
    tone: service.Tone
    headline: str
    reason: str
    detail: str
    command: Omittable[str] = None
    """What Approve would run. A short one takes one click, so a view must have room for it."""
    actions: list[PlanAction]


class Overview(Payload):
    complete: bool
    """False until the folders have been searched."""
    plans: list[ListedPlan]
    needs: list[ListedNeed]


class ListedBoardTask(Payload):
    id: int
    title: str
    state: str
    facts: list[str]
    needs_you: bool
    plan: str | None
    """The URI of the plan that the task names."""
    actions: list[BoardAction]


class ListedAgent(Payload):
    key: str
    name: str
    summary: str
    tasks: list[ListedBoardTask]


class BoardParams(Payload):
    agents: list[ListedAgent]
    problems: list[str]


# Changes, logs and agents


class RunTarget(Payload):
    """A plan's run, or one task of it."""

    uri: str
    task: str | None = None
    run: str | None = None
    key: str | None = None
    """With `run`, from an earlier answer. Both keep their meaning when the plan changes."""
    seen: str | None = None
    """The digest of the log that the client has."""
    subject: str | None = None
    """For changes: the permission request or the gate whose changes are meant."""
    in_part: bool = False
    """Whether the client can keep the first lines of the log that it has, and take the rest."""


class FileVersion(Payload):
    """Either a blob to fetch with `planrun/blob`, or a text that git does not have."""

    blob: str | None
    text: str | None


class DiffFile(Payload):
    path: str
    before: FileVersion | None
    after: FileVersion | None


class ChangesResult(Payload):
    title: str
    files: list[DiffFile]
    subject: str | None
    """The subject of an approval of exactly these changes."""
    compared: Compared | None
    """Null for changes that are in no commit, which have no threads."""


class ThreadsParams(Payload):
    uri: str
    compared: Compared


class ThreadNote(Payload):
    """A comment, a reply, an outcome, a finding or a doubt. All of it is plain text."""

    author: str
    text: str
    label: str
    withdraw: PlanAction | None


class DiffThread(DiffLine):
    id: str
    label: str
    notes: list[ThreadNote]


class ThreadsResult(Payload):
    """Ask again when the run's `changedAt` has changed."""

    threads: list[DiffThread]
    takes_comments: bool
    send: PlanAction | None
    """Sends all the run's unsent comments."""
    newer: PlanAction | None
    """Shows the changes as they are now, if the work has moved on."""


class BlobParams(Payload):
    uri: str
    blob: str


class LogResult(Payload):
    run: str
    key: str | None
    text: str | None
    """Null if the log is still the one that was `seen`."""
    kept_lines: int
    """How many lines of the log that was `seen` come before `text`. 0 without `inPart`."""
    digest: str
    live: bool


class AgentsParams(Payload):
    uri: str
    """A folder, or any file in the project."""


class AgentOption(Payload):
    name: str
    title: str
    standing: str
    detail: str
    install: str | None
    """The command that installs the agent, if it is missing."""


class ChooseAgentParams(AgentsParams):
    name: str


class ChooseAgentResult(Payload):
    message: str


STATE = ServerNotification[StateParams]("planrun/state")
OVERVIEW = ServerNotification[Overview]("planrun/overview")
BOARD = ServerNotification[BoardParams]("planrun/board")
ASK = ServerRequest[AskParams, AskResult | None]("planrun/ask")
FOLLOW = ClientNotification[FollowParams]("planrun/follow")
UNDONE = ClientNotification[UndoneParams]("planrun/undone")
CONFIRMATION = ClientRequest[ConfirmationParams, Confirmation | None]("planrun/confirmation")
CHANGES = ClientRequest[RunTarget, ChangesResult]("planrun/changes")
THREADS = ClientRequest[ThreadsParams, ThreadsResult]("planrun/threads")
BLOB = ClientRequest[BlobParams, str]("planrun/blob")
LOG = ClientRequest[RunTarget, LogResult]("planrun/log")
AGENTS = ClientRequest[AgentsParams, list[AgentOption]]("planrun/agents")
CHOOSE_AGENT = ClientRequest[ChooseAgentParams, ChooseAgentResult]("planrun/chooseAgent")

COMMANDS = {**dict.fromkeys(PLAN_COMMANDS, PlanArgument), CONFIRM: BoardArgument}
"""The type of each command's one argument. A command returns a `CommandResult`, or null."""
