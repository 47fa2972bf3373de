"""The state of a run, which is the sum of its events."""

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from planrun.engine.messages import values
from planrun.engine.messages.conversation import Comment, Exchange
from planrun.engine.messages.effects import Blocked, Effect, Refused, Verified
from planrun.engine.messages.events import RunPushed, Settings
from planrun.engine.messages.kept import Kept
from planrun.engine.messages.phases import SETTLED, UNDER_WAY, Phase, Rest, Stage
from planrun.engine.messages.values import AgentOverride, Spend
from planrun.engine.messages.verdict import Verdict
from planrun.plan.model import TaskSpec
from planrun.plan.tasks.boxless import same_work


@dataclass(frozen=True, slots=True)
class Place:
    """Where a task stands in the queue, from its Verify to its acceptance."""

    number: int
    """The id of that Verify. The lowest goes first."""
    onto: str
    commit: str = ""
    """Its candidate. Empty until that is made."""
    held: Verified | Refused | Blocked | None = None
    """What came of it, while the tasks ahead are not accepted yet."""


@dataclass(frozen=True, slots=True)
class TaskRun:
    """Where one task stands in a run."""

    entry: values.TaskEntry
    phase: Phase = Phase.PENDING
    effect_id: int | None = None
    """The one effect whose outcome counts for this task. Any other is from a superseded attempt."""
    effect_ids: tuple[int, ...] = ()
    attempts: int = 0
    failures: int = 0
    blocks: tuple[str, ...] = ()
    """The kind of each block since its last real result. Each kind has a count of its own."""
    deviations: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    """Those of the plan's notes that belong in its commit."""
    refused_reviews: tuple[str, ...] = ()
    gate: values.Gate | None = None
    approved: str | None = None
    """The subject of the gate that was last approved."""
    approved_by: tuple[str, ...] = ()
    block: values.Block | None = None
    uncertain: str | None = None
    """Why nobody knows what its last worker did."""
    work: values.SavedWork | None = None
    worker_finished: bool = False
    saved_ref: str | None = None
    report: values.Report | None = None
    candidate: values.Candidate | None = None
    place: Place | None = None
    review: tuple[values.Finding, ...] | None = None
    """What the reviewer found in the candidate. None: there was no review that counts."""
    reason: str = ""
    """Why it was skipped, or stands where it does."""
    failure: str = ""
    failure_detail: str = ""
    commit: str | None = None
    verdict: Verdict | None = None
    first_verdict: Verdict | None = None
    """As it was accepted, before any later task's checks or any Land."""
    checked_with: tuple[str, ...] = ()
    """The keys of the tasks that first met the plan's checks together with it."""
    undone: tuple[int, ...] = ()
    """The boxes whose ticks a rollback took back."""
    skips: int = 0
    skipped_by_hand: bool = False
    """The user wrote the `skip:` line, so the run leaves its wording alone."""
    ticked_mid_run: bool = False
    reticks: int = 0
    """How often the user chose to have an earlier run's tick made again."""
    rolled_back: bool = False
    """Its work was taken back, and no attempt has begun since."""
    accepted_at: float | None = None
    landed: bool = False
    spent: Spend = Spend()
    tests: values.SavedWork | None = None
    """A tester's work, as it was when its failures went to a developer."""
    tester_report: values.Report | None = None
    asked_for_proof: bool = False
    gated_at_start: bool = False
    """It has, or had, an outside effect in a run that gates those. No edit takes that back."""
    sent_back_for_stated: bool = False
    minor_findings: tuple[values.Finding, ...] = ()
    """From every attempt and review, since nobody was told to mend them."""
    override: AgentOverride = AgentOverride()
    """Who stood in for the usual agent in its last attempt."""
    report_asked: Literal["now", "before"] | None = None
    """Whether the worker of this attempt is being asked for its report, or has been."""
    exchanges: tuple[Exchange, ...] = ()
    opened_by: str | None = None
    """The person who has taken it over."""
    openings: int = 0
    done_by: str = ""
    """The person whose work this attempt is."""
    had_an_agent: bool = False
    landed_as: str | None = None
    """The user's commit that has its work, if its own commit never reached their branch."""

    @property
    def question(self) -> values.Block | None:
        return self.block if self.block and self.block.kind == "question" else None

    @property
    def is_with_a_person(self) -> bool:
        """Whether it is taken over, and nothing that they submitted is being checked."""
        return self.opened_by is not None and not (self.done_by and self.phase in UNDER_WAY)

    @property
    def goes_back_on_retry(self) -> bool:
        """Whether a retry hands it back. A submission that is only blocked goes on instead."""
        return self.opened_by is not None and (self.is_with_a_person or self.block is None)

    @property
    def role(self) -> str:
        """The role of its current attempt."""
        return "developer" if self.tests else self.spec.role

    @property
    def key(self) -> str:
        return self.entry.key

    @property
    def spec(self) -> TaskSpec:
        return self.entry.spec

    @property
    def is_fix_task(self) -> bool:
        """Whether the run added it, so that it is not in the plan."""
        return self.entry.mends is not None

    @property
    def left_to_a_person(self) -> bool:
        """A manual task that nothing waits for."""
        return self.spec.kind == "manual" and self.spec.role != "human"

    @property
    def passed_over(self) -> bool:
        """Whether somebody ticked it once the work had begun. That may have been an agent."""
        return self.phase is Phase.TICKED and self.ticked_mid_run and not self.left_to_a_person

    @property
    def has_agent_work(self) -> bool:
        """Whether it is worked to the end, at least in part by an agent that could change files."""
        by_agent = self.spec.kind == "agent" and self.worker_finished
        by_agent &= self.had_an_agent or not self.done_by
        return by_agent and self.role not in values.READ_ONLY_ROLES

    @property
    def confirmed(self) -> bool:
        """Whether the reviewer has passed its candidate."""
        return self.review is not None and not any(finding.blocks for finding in self.review)

    @property
    def settled(self) -> bool:
        """Whether the run has nothing more to do for it."""
        return self.phase in SETTLED or (self.left_to_a_person and self.phase is Phase.PENDING)


@dataclass(frozen=True, slots=True)
class Reviewing:
    """Where one reviewer stands with the whole run."""

    tries: int = 0
    saw: int | None = None
    """`Run.agent_work` when it last gave a review that counts."""
    commit: str = ""
    summary: str = ""
    findings: tuple[values.Finding, ...] = ()
    refused: tuple[str, ...] = ()
    fallback_index: int = 0
    """Which fallback does it now, from 1."""
    waived: str | None = None
    minor_findings: tuple[values.Finding, ...] = ()
    """From every round, since nobody was told to mend them."""


@dataclass(frozen=True, slots=True)
class BegunEffect:
    effect: Effect
    since: float | None
    """When its clock last started. None while it waits for a person, which is not charged."""
    override: AgentOverride = AgentOverride()
    suspended: bool = False


class PlanRewrite(NamedTuple):
    """What a task that owns the plan made of it in a lane, or a person on the run's branch."""

    base: str
    text: str


@dataclass(slots=True)
class Run:
    """Only `apply.apply` changes a run."""

    origin: values.Origin
    policy: values.Policy
    settings: Settings
    flags: Settings
    started_at: float
    changed_at: float

    # The plan's text.
    title: str = ""
    rewrites: tuple[PlanRewrite, ...] = ()
    """The accepted ones that `user_text` lacks, oldest first."""
    landed_rewrites: int = 0
    edited_version: int = 0
    """The `text_version` of the user's last edit during the run."""
    user_text: str = ""
    """The plan as last read from the user's file."""
    plan_text: str = ""
    """The plan for the run's branch, before the marks are put in."""
    plan_error: str = ""
    written_checks: str = ""
    """What the plan now says of its checks. Only compared with `Policy.written_checks`."""
    text_version: int = 0
    """Rises with each edit, skip or note that the plan on the run's branch must show."""
    recorded_version: int = 0
    """The last `text_version` that is in a commit."""
    notes: tuple[str, ...] = ()
    landed_notes: int = 0
    plan_put_back: bool = False
    """Whether git has replaced the user's file with a version that lacks the run's marks."""
    catch_ups: int = 0
    """How often a landing has had all marks made again, because of that."""
    instructions: tuple[str, ...] = ()
    """What people have told every later attempt."""
    ticks_withdrawn: bool = False
    """Whether the user's file had marks when the run began to hold them back until it lands."""
    comments: tuple[Comment, ...] = ()
    last_comment_id: int = 0

    # The tasks, and the effects that are under way.
    tasks: dict[str, TaskRun] = field(default_factory=dict)
    """By key, in the plan's order."""
    whole: bool = False
    """Whether every required task is wanted, and not only those in `picked`."""
    picked: frozenset[str] = frozenset()
    effects: dict[int, BegunEffect] = field(default_factory=dict)
    last_effect_id: int = 0
    strays: tuple[str, ...] = ()
    """Where workers were lost that may still be running."""
    kept: tuple[Kept, ...] = ()
    last_accepted: str = ""
    undoing: tuple[str, ...] = ()
    """The tasks that a rollback is about to take back."""

    # Agents.
    permissions: dict[str, values.Permission] = field(default_factory=dict)
    """The requests that wait for an answer, oldest first."""
    allowed_commands: tuple[str, ...] = ()
    next_override: AgentOverride = AgentOverride()
    spent: Spend = Spend()
    budget_from: Spend = Spend()
    """What had been spent when the user last said to go on past the budget."""
    sandboxes: tuple[values.Sandboxing, ...] = ()
    """Each that its work has had. The one in force is last."""

    # The start, and its questions.
    stage: Stage = Stage.PREPARE
    interactive: bool = False
    include_changes: bool = False
    allow_failing: bool = False
    known_failures: bool = False
    unchecked: bool = False
    """Whether the user answered that it should go on without a check."""
    answered: frozenset[str] = frozenset()
    gates_outside_effects: bool = False
    landed_as: dict[str, TaskSpec] = field(default_factory=dict)
    """The tasks of `Origin.landed_before`, as they were when the run began."""
    to_repeat: frozenset[str] = frozenset()
    """Those of `Origin.landed_before` that the user wants run again."""
    dirty: tuple[str, ...] = ()
    """The paths that had uncommitted changes at the start."""

    # Commits.
    base: str = ""
    """The commit of the user's branch that the run began on."""
    snapshot: str = ""
    """The run's first head: `base`, with any uncommitted files that the run took along."""
    head: str = ""
    head_checked_as: str = ""
    """The candidate that was accepted as the head. Only its plan and its message may differ."""
    footing: str = ""
    """The last commit of the user's branch that the head builds on."""
    fork: str = ""
    """The commit in the head's history that stands for `footing`. They differ after a squash."""
    since: str = ""
    """The run's changes are those from this commit to its head."""
    included: tuple[tuple[str, str], ...] = ()
    """As in `Joined`."""
    revisions: int = 0
    """Rises each time that the verdict of one of the plan's tasks changes after its commit."""
    revisions_recorded: tuple[int, str] | None = None
    """The last `revisions` that a clone would read right, and the head of which that is known."""

    # The plan's checks.
    detected: tuple[str, ...] = ()
    surveyed: bool = False
    """Whether `detected` covered every project at the start."""
    left_out: dict[str, values.CheckResult] = field(default_factory=dict)
    """The optional checks and setup commands that failed at the start."""
    added: tuple[str, ...] = ()
    dropped: frozenset[str] = frozenset()
    tolerated: frozenset[str] = frozenset()
    """The checks that failed at the start, and may fail until they have passed once."""
    failed_at_start: dict[str, tuple[str, ...]] = field(default_factory=dict)
    flaky: tuple[str, ...] = ()
    """The tests and checks that have both failed and passed on the same code."""
    collided: str = ""
    """Why the checks have had to take turns."""
    spared: frozenset[str] = frozenset()
    """The checks that did not run at the start, and have not passed in this run yet."""
    checked: str | None = None
    """The last commit that got through the final checks."""
    final_checks: tuple[str, ...] = ()
    """The checks that passed on that commit."""
    checked_for_now: str | None = None
    """The last commit whose failing checks were excused because tasks remained."""

    # Reviews.
    agent_work: int = 0
    """Rises with each accepted task whose agent could change something."""
    unreviewed: bool = False
    """Whether any agent's work has passed neither the main review nor a review of its task."""
    reviews: dict[str, Reviewing] = field(default_factory=dict)
    fix_rounds: int = 0

    # Landing, and what follows it.
    merge: Literal["land", "catch-up", "include"] | None = None
    """Why the user's branch is to be merged into the run's next."""
    land_asked: bool = False
    pull_asked: bool = False
    """Whether that landing is to bring the merged request to the user's branch."""
    delivered: str | None = None
    """The last head that was handed over to the user, by whichever way of landing."""
    landed: str | None = None
    """The last head that reached the user's branch."""
    request_chosen: bool = False
    push_withheld: bool = False
    push: RunPushed | None = None
    """The last one."""
    merged_upstream: str | None = None
    """The last head whose pull request is known to be merged."""
    wants_archive: bool = False
    archive_tried: bool = False
    archived_to: str | None = None
    hand_off_tried: bool = False

    # Why the run stands still.
    hold: values.Hold | None = None
    holds: int = 0
    """How often it was held since a review or a person got it further. Each wait is longer."""
    paused: str | None = None
    """The reason for the pause."""
    cancelled: bool = False
    rest: Rest | None = None
    remark: str = ""
    """Something that could not be done and holds nothing up."""

    @property
    def checks(self) -> tuple[str, ...]:
        """The plan's checks, as the answers at the start left them."""
        found = (command for command in self.detected if command not in self.left_out)
        given = found if self.policy.checks is None else self.policy.checks
        wanted = dict.fromkeys((*given, *self.policy.extra_checks, *self.added))
        return tuple(command for command in wanted if command not in self.dropped)

    @property
    def checks_take_turns(self) -> bool:
        return bool(self.collided) or not self.policy.parallel_checks

    @property
    def trusts_earlier_passes(self) -> bool:
        """After a flake or a collision, a pass that is remembered may have been luck."""
        return not (self.flaky or self.collided)

    @property
    def reading(self) -> str | None:
        """How it reads its plan, however that is edited. None until it has read the plan."""
        return next((t.spec.reading for t in self.tasks.values() if not t.is_fix_task), None)

    @property
    def unlanded_rewrites(self) -> tuple[PlanRewrite, ...]:
        return self.rewrites[self.landed_rewrites :]

    def ran_before(self, key: str) -> bool:
        """Whether an earlier run has landed the task, and no edit has made new work of it."""
        if (then := self.landed_as.get(key)) is None:
            return False
        now = self.tasks[key].entry.proposed or self.tasks[key].spec
        if key in self.origin.done_before and not now.shell:
            return same_work(then, now)
        return now.shell == then.shell and bool(now.shell or len(now.steps) <= len(then.steps))

    def carries_over(self, task: TaskRun) -> bool:
        """Whether it counts the task as done, because an earlier run did it with no box to tick."""
        is_done = task.phase is Phase.TICKED and task.key in self.origin.done_before
        return is_done and not task.attempts and self.ran_before(task.key)

    @property
    def landed_before(self) -> list[str]:
        return [key for key in self.landed_as if self.ran_before(key)]

    @property
    def checks_edited(self) -> bool:
        return self.written_checks != self.policy.written_checks

    @property
    def completed(self) -> bool:
        """Whether the work is done, reviewed and checked. It may still wait to land."""
        return self.rest in ("completed", "completed_with_findings")

    @property
    def finished(self) -> bool:
        """Whether it is complete and handed over, which need not be to the user's branch."""
        return self.completed and self.delivered == self.head

    @property
    def is_landed(self) -> bool:
        """Whether it is complete and all of its work is on the user's branch."""
        return self.completed and self.landed == self.head

    @property
    def ended(self) -> bool:
        """Whether it is landed or cancelled, which frees the plan for another run."""
        return self.rest == "cancelled" or self.is_landed

    @property
    def by_request(self) -> bool:
        """Whether it lands by a pull request, as work that is done in place cannot."""
        return (self.policy.by_request or self.request_chosen) and not self.origin.in_place

    @property
    def ticks_as_it_goes(self) -> bool:
        """Whether the user's file gets the run's marks before the work has landed."""
        return self.policy.live_ticks and not self.by_request

    @property
    def unsent_comments(self) -> list[Comment]:
        return [comment for comment in self.comments if comment.sent_to is None]

    def comments_for(self, task: TaskRun) -> list[Comment]:
        return [comment for comment in self.comments if comment.sent_to == task.key]

    @property
    def held_for_landing(self) -> bool:
        return self.hold is not None and self.hold.kind == "landing"

    def review_by(self, name: str) -> Reviewing:
        return self.reviews.get(name) or Reviewing()

    def wants(self, task: TaskRun) -> bool:
        """Whether the task is among those that this run is to do."""
        as_required = self.whole and not task.entry.spec.optional
        return as_required or task.is_fix_task or task.entry.key in self.picked

    def has_to_do(self, task: TaskRun) -> bool:
        return not task.settled and self.wants(task)

    @property
    def to_do(self) -> list[TaskRun]:
        return [task for task in self.tasks.values() if self.has_to_do(task)]

    def in_checkout(self, task: TaskRun) -> bool:
        """Whether the task works in the user's checkout, and not in a lane."""
        spec = task.entry.spec
        may_be_there = spec.kind != "manual" and task.entry.conflict is None
        return (self.origin.in_place or spec.in_checkout) and may_be_there

    def onto(self, task: TaskRun) -> str:
        """The commit that the task's work goes on top of."""
        return task.entry.conflict.work.parent if task.entry.conflict else self.head

    def frozen(self) -> "Run":
        """A copy that later events leave as it is."""
        changed_in_place = ("tasks", "effects", "permissions", "reviews")
        return replace(self, **{name: getattr(self, name).copy() for name in changed_in_place})
