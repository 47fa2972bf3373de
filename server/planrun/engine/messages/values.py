"""The small values that events carry, and the base of every stored record.

Journals store these, so a field is only ever added, and with a default.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from msgspec import Struct, field

from planrun.engine.messages.verdict import Examination
from planrun.plan.model import StatedCheck, TaskSpec

READ_ONLY_ROLES = frozenset({"researcher", "reviewer", "pm", "techlead"})
MAIN_REVIEW = "review"
"""The name of the review that every run with agent work has."""

FixCause = Literal["review", "checks"]
"""What found the problem that a fix task is to solve."""
ToolKind = Literal["command", "edit", "read", "web", "mcp", "other"]
Prerequisite = Literal["credentials", "permission", "missing_executable", "runtime"]
SandboxName = Literal["bubblewrap", "landlock", "seatbelt"]


class Tagged(Struct, frozen=True, tag_field="type"):
    """An event, effect or request. The tag that is stored with it tells its class."""

    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)


@dataclass(frozen=True, slots=True)
class Writing:
    """The plan that a team is to write."""

    path: str
    """Relative to the checkout, or the full path of a plan outside it."""
    revises: bool = False
    then_run: bool = False


@dataclass(frozen=True, slots=True)
class Origin:
    """What is fixed when a run starts."""

    id: str
    home: str
    """The checkout that holds the user's plan, or that a plan from outside runs against."""
    checkout: str
    """Where the work lands: `home`, unless the run was given another worktree."""
    plan: str
    """Relative to `home` and to `checkout`. With `plan_outside`, a name that no file there has."""
    base_branch: str
    branch: str
    host: str
    owner: str
    """Tells this user on this machine from anyone who was handed a copy of the journal."""
    in_place: bool = False
    """Every task works in `checkout`, and not in a lane."""
    plan_ignored: bool = False
    """Git ignores the plan, so no commit carries its ticks."""
    review_from: str | None = None
    """Where the unreviewed agent work of earlier single-task runs begins."""
    red_at_start: bool = False
    """An earlier run landed a test-first task, so failing checks are no surprise."""
    goal: bool = False
    writing: Writing | None = None
    """This and `goal` choose the kind of run. Ask `run_kinds.kind_of` what follows from them."""
    plan_secret: str = ""
    """The secret, in words, for which a plan is treated as one that git ignores."""
    repeats: tuple[str, ...] = ()
    """The keys of the shell steps that already ran in a cancelled run, and never landed."""
    machine: str = ""
    """The machine's id, which outlasts a change of `host`. Empty if it has none."""
    landed_before: tuple[str, ...] = ()
    """The keys of the tasks whose work an earlier run has landed, whether ticked or not."""
    plan_outside: str = ""
    """The full path of a plan that lies outside `home`. It counts as one that git ignores."""
    plan_links: tuple[str, ...] = ()
    """The uncommitted links to that plan in `home`. Like the plan, they are no unsaved work."""
    done_before: tuple[str, ...] = ()
    """Those of `landed_before` that had no box then, and so are done whatever the file shows."""

    @property
    def has_a_written_plan(self) -> bool:
        """False if planrun made the plan around what the user typed: a goal, or a team's brief."""
        return not (self.goal or self.writing)


@dataclass(frozen=True, slots=True)
class Spend:
    """What work has cost. None where the agent does not say, or where a budget sets no limit."""

    seconds: float | None = None
    tokens: int | None = None
    usd: float | None = None

    def plus(self, other: "Spend") -> "Spend":
        def add(a: Any, b: Any) -> Any:
            return b if a is None else a + (b or 0)

        seconds, tokens = add(self.seconds, other.seconds), add(self.tokens, other.tokens)
        return Spend(seconds, tokens, add(self.usd, other.usd))


@dataclass(frozen=True, slots=True)
class AgentOverride:
    """An agent or model that stands in for the usual one."""

    agent: str | None = None
    model: str | None = None


class Permission(Struct, frozen=True):
    """A worker's request to use a tool."""

    id: str
    effect_id: int = field(name="op")
    task: str | None
    """None for the run's reviewer."""
    what: str
    """The request in words, only to be shown."""
    command: str | None = None
    diff: str = ""
    decide_at: float | None = None
    """When it is decided without a person. Only the `ai` mode sets this."""
    suggestion: bool | None = None
    suggestion_reason: str = ""
    kind: ToolKind = "other"
    """A request that was stored without a kind is `other`, and so is shown word for word."""


@dataclass(frozen=True, slots=True)
class Reviewer:
    name: str = MAIN_REVIEW
    required: bool = True
    fallbacks: int = 0


_ONE_REVIEWER = (Reviewer(),)


@dataclass(frozen=True, slots=True)
class Policy:
    """The settings that the engine's decisions depend on."""

    checks: tuple[str, ...] | None = None
    """None if they are to be detected."""
    written_checks: str = ""
    """What the plan itself said of its checks when it was adopted."""
    retries: int | Literal["unlimited"] = 3
    review: bool = True
    review_tasks: bool = False
    auto_land: bool = True
    archive: bool = False
    has_developer: bool = False
    """Whether an agent may be given what the final checks find."""
    ask_approval_mode: bool = False
    confirm_deviations: bool = False
    budget: Spend = Spend()
    parallel: int = 1
    reviewers: tuple[Reviewer, ...] = _ONE_REVIEWER
    proof: Literal["report", "required", "off"] = "report"
    extra_checks: tuple[str, ...] = ()
    """These run beside the others, whether those are given or detected."""
    stated_checks: tuple[StatedCheck, ...] = ()
    """The plan's own verification, which runs once all of its work is done."""
    requires_sandbox: bool = False
    by_request: bool = False
    """Whether it lands by a pull request."""
    live_ticks: bool = True
    parallel_checks: bool = True

    @property
    def given_checks(self) -> tuple[object, ...]:
        return self.checks, self.extra_checks, self.stated_checks


@dataclass(frozen=True, slots=True)
class SavedWork:
    """All that a task's attempts have made so far, as one commit that a ref keeps."""

    commit: str
    parent: str
    ref: str
    base: str
    """Where the task began. Not `parent` if it ran in the checkout and made commits there."""
    conflicts: tuple[str, ...] = ()
    theirs: tuple[str, ...] = ()
    """Paths that the user had changed in the checkout before the task began there."""
    mixed: tuple[str, ...] = ()
    """Those of `theirs` that changed during the task, and so are in no commit."""


@dataclass(frozen=True, slots=True)
class Joined:
    """What the run's branch has taken in of other people's commits."""

    footing: str | None = None
    """The tip of the user's branch."""
    upstream: str | None = None
    """The tip of the branch that its pull request is against."""
    included: tuple[tuple[str, str], ...] = ()
    """The id and the subject of the last of each series of commits on the run's own branch."""
    rewritten: tuple[tuple[str, str], ...] = ()
    """The old and the new id of each commit of the run's that was replayed."""
    plan_edits: tuple[tuple[str, str], ...] = ()
    """The plan before and after each included series that edits it."""


@dataclass(frozen=True, slots=True)
class Conflict:
    """A merge that a fix task is to finish. The run's branch stays where it is until then."""

    head: str
    theirs: str
    against: str
    """`theirs`, in words."""
    work: SavedWork
    """The files with their markers, on a commit that has all of the merge but those files."""
    joined: Joined


@dataclass(frozen=True, slots=True)
class TaskEntry:
    """A task as the run knows it."""

    key: str
    """Stays the same when the user renumbers the plan, as `spec.id` does not."""
    spec: TaskSpec
    needs: tuple[str, ...] = ()
    proposed: TaskSpec | None = None
    """An edit that waits to be adopted."""
    ticked: tuple[int, ...] = ()
    """The steps that were ticked before the run, and so are not the run's to take back."""
    mends: FixCause | Literal["turn", "comments", "conflict"] | None = None
    """Set on a fix task, to why the run added it. `turn`: a goal is not reached yet."""
    gained_a_box: bool = False
    """Whether the file gave it a box after the run had read it with none."""
    conflict: Conflict | None = None


@dataclass(frozen=True, slots=True)
class Sandboxing:
    """How a run's commands are confined."""

    backend: SandboxName | None = None
    off: bool = False
    """Whether it is by the user's choice that there is no backend."""
    unconfined: tuple[str, ...] = ()
    """The kinds of command that the user lets run outside it."""


@dataclass(frozen=True, slots=True)
class Grant:
    """The paths that a command lacked in the sandbox. Both are empty if its output names none."""

    write: tuple[str, ...] = ()
    read: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class CheckResult:
    command: str
    status: Literal["passed", "failed", "empty"]
    """`empty`: the runner found no tests, which is neither a pass nor a failure."""
    source: Literal["task", "plan", "setup"] = "plan"
    output: str = ""
    failures: tuple[str, ...] = ()
    """The tests that failed, and the command itself if they do not explain its failure."""
    flaky: tuple[str, ...] = ()
    """What failed, and then passed on the same code."""
    optional: bool = False
    """A detected linter or type check, or a setup that no test needs."""
    cause: str = ""
    """What it lacked and how to mend that, in words. Empty if nothing shows such a cause."""
    refused: Grant | None = None
    """Set if it seems to have failed because of the sandbox."""

    @property
    def confined_as(self) -> str:
        """Its kind, as `sandbox.unconfined` names it."""
        return "setup" if self.source == "setup" else "checks"


@dataclass(frozen=True, slots=True)
class Finding:
    """A problem that a reviewer or tester reports."""

    severity: Literal["critical", "major", "minor"]
    problem: str
    file: str | None = None
    line: int | None = None
    fix: str | None = None

    @property
    def blocks(self) -> bool:
        return self.severity != "minor"

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part)
        text = f"[{self.severity}] {place + ': ' if place else ''}{self.problem}"
        return f"{text} (fix: {self.fix})" if self.fix else text


@dataclass(frozen=True, slots=True)
class CommentReply:
    """What a worker says that it did about the comment with this id."""

    id: int
    reply: str = ""


@dataclass(frozen=True, slots=True)
class Report:
    """What an agent says of its own work. It can make a verdict worse, never better."""

    status: Literal["done", "no_change", "blocked", "failed", "question"] = "done"
    summary: str = ""
    commit: str | None = None
    deviation: str | None = None
    steps_left: tuple[int, ...] = ()
    prerequisite: Prerequisite | None = None
    evidence: str | None = None
    findings: tuple[Finding, ...] = ()
    says_done: bool = False
    """Whether it wrote `done` itself, and did not merely leave the status out."""
    answer: str = ""
    """The whole message of a role whose work is its words."""
    question: str = ""
    options: tuple[str, ...] = ()
    comments: tuple[CommentReply, ...] = ()
    missing: bool = False
    """The agent gave none, and `summary` is only the end of its message."""

    @property
    def falls_short(self) -> bool:
        return self.status in ("failed", "blocked", "question")

    @property
    def account(self) -> str:
        """The agent's answer, and its summary unless the answer contains that."""
        if self.summary in self.answer:
            return self.answer
        return f"{self.answer}\n\n{self.summary}".strip()


def blocking(findings: Iterable[Finding]) -> str:
    """The findings that block, one to a line. Empty if none does."""
    return "\n".join(str(finding) for finding in findings if finding.blocks)


@dataclass(frozen=True, slots=True)
class Candidate:
    """A task's work as a commit on the run's head, with the results of its checks."""

    commit: str
    onto: str
    """The run's head that it was checked against, or the candidate ahead of it in the queue."""
    digest: str
    """A hash of the diff, without the plan. Empty when nothing changed."""
    results: tuple[CheckResult, ...] = ()
    guarded: tuple[str, ...] = ()
    """Why the diff may weaken the checks themselves."""
    detected: tuple[str, ...] = ()
    plan_text: str | None = None
    """The worker's version of the plan, when the task owns that file."""
    wants_archive: bool = False
    strayed: tuple[str, ...] = ()
    """What it changed outside its `files:`."""
    examination: Examination | None = None
    """None unless it has an agent's work and passed its checks."""
    plan_base: str | None = None
    """The version that the worker made `plan_text` from."""
    unaffected: tuple[str, ...] = ()
    """The checks that did not run, since the work lies in other projects."""
    projects: tuple[str, ...] = ()
    """The folders of those that it lies in, if none is the root."""
    comments_met: tuple[int, ...] = ()
    """The comments whose file has changed since they were sent to its task."""
    comments_ignored: tuple[int, ...] = ()
    """Those since which nothing has changed."""
    assumed: str = ""
    """If it was checked behind others: the `queue.assumptions` that its checks were chosen by."""


@dataclass(frozen=True, slots=True)
class Gate:
    """A task waits for a person's approval."""

    kind: Literal["before", "manual", "unknown-outcome", "after"]
    subject: str
    """A hash of the attempt and its command or diff. An approval holds for that subject only."""
    reason: str


@dataclass(frozen=True, slots=True)
class Block:
    """A task waits for something outside it, until `wake_at` or until a person retries it."""

    kind: Literal[
        "prerequisite",
        "login",
        "rate-limit",
        "transient",
        "branch",
        "trouble",
        "question",
        "no-developer",
    ]
    reason: str
    """Of a worker's question: the question."""
    detail: str = ""
    wake_at: float | None = None
    options: tuple[str, ...] = ()

    @property
    def needs_person(self) -> bool:
        return self.wake_at is None or self.kind == "prerequisite"


@dataclass(frozen=True, slots=True)
class Question:
    """One of the questions that a run asks before any work."""

    id: str
    kind: Literal[
        "dirty",
        "failing-check",
        "no-check",
        "repeat",
        "landed",
        "approval-mode",
        "outside-effects",
        "hidden-steps",
        "sandbox",
    ]
    about: str = ""
    detail: str = ""
    cause: str = ""
    """As in the `CheckResult` of a failing check."""
    tests: tuple[str, ...] = ()
    """Those that fail in that check."""
    detected: bool = False
    """Whether planrun chose that check, and not the user."""
    refused: CheckResult | None = None
    """The setup or check that fails because of the sandbox."""
    choices: tuple[str, ...] = ()
    """Those of a question about the sandbox. Every other kind has fixed ones."""
    in_checkout: bool = False
    """Whether an agent is to work in the user's checkout, which no sandbox then guards."""


@dataclass(frozen=True, slots=True)
class Hold:
    """The run as a whole waits, until `wake_at` or until a person acts."""

    kind: Literal["questions", "review", "checks", "landing", "branch", "trouble"]
    reason: str
    detail: str = ""
    questions: tuple[Question, ...] = ()
    wake_at: float | None = None
