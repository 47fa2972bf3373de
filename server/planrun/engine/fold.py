"""Adds an event to a run. Nothing is decided here."""

from dataclasses import dataclass, field, replace
from typing import Any, assert_never

from planrun.engine import events as ev
from planrun.engine.effects import Effect, Review, Work, task_of
from planrun.engine.phases import MOVES, UNDER_WAY, Phase, Stage
from planrun.engine.state import Op, Reviewing, Run, TaskRun
from planrun.engine.values import MAIN_REVIEW, READ_ONLY_ROLES, Cast, Spend, blocking

_PROGRESS = (ev.EffectBegun, ev.EffectEnded, ev.WorkSaved, ev.CandidateChecked, ev.Spent)
_ENDS_WHEN_CHECKS_PASS = ("test-first", "deferred")


@dataclass(slots=True)
class Change:
    """A decision in the making: each event takes effect at once and is kept for the journal."""

    run: Run
    now: float
    events: list[ev.Event] = field(default_factory=list)

    def emit(self, *events: ev.Event) -> None:
        for event in events:
            apply(self.run, event, self.now)
            self.events.append(event)

    def begin(self, effect: Effect) -> None:
        self.emit(ev.EffectBegun(self.run.last_op + 1, effect))


def new_run(event: ev.RunStarted, at: float) -> Run:
    run = Run(event.origin, event.policy, event.settings, event.flags, at, at)
    run.unreviewed = event.origin.review_from is not None
    run.agent_work = int(run.unreviewed)
    return run


def apply(run: Run, event: ev.Event, at: float) -> None:
    run.rest, run.changed_at = None, at
    if not _is_within_an_attempt(run, event):
        run.derived.clear()
    match event:
        case ev.RunStarted():
            raise ValueError("a run starts only once")
        case ev.SettingsAdopted():
            if event.policy.checks != run.policy.checks:
                run.checked = None
            run.policy, run.settings, run.flags = event.policy, event.settings, event.flags
        case ev.PlanRead():
            _read_plan(run, event)
        case ev.TaskAdded():
            run.tasks[event.entry.key] = TaskRun(event.entry)
            run.fix_rounds += event.entry.mends != "turn"
        case ev.ScopeSet():
            run.whole, run.picked = event.whole, frozenset(event.picked)
        case ev.StartChosen():
            _choose_start(run, event)
        case ev.RunPrepared():
            run.base, run.snapshot, run.head = event.base, event.head, event.head
            run.dirty, run.detected = event.dirty, event.detected
            run.stage, run.include_changes = Stage.BASELINE, False
        case ev.EffectBegun():
            _begin(run, event, at)
        case ev.EffectSuspended():
            _stop_clock(run, event.op, at)
            run.ops[event.op] = replace(run.ops[event.op], suspended=True)
        case ev.EffectEnded():
            _stop_clock(run, event.op, at)
            run.permissions = {k: p for k, p in run.permissions.items() if p.op != event.op}
            key = task_of(run.ops.pop(event.op).effect)
            if key and run.tasks[key].op == event.op:
                _update(run, key, op=None)
        case ev.WorkerLost():
            if not event.proven_gone:
                run.strays += (event.where,)
            if event.task:
                ref = event.ref or run.tasks[event.task].saved_ref
                uncertain = event.reason if event.uncertain else None
                _update(run, event.task, saved_ref=ref, uncertain=uncertain)
        case ev.AttemptStarted():
            _start_attempt(run, event)
        case ev.WorkSaved():
            ref = event.work.ref if event.work else run.tasks[event.task].saved_ref
            _update(run, event.task, work=event.work, saved_ref=ref, report=event.report)
            _update(run, event.task, worker_finished=event.finished)
            if event.work is None:
                _update(run, event.task, tests=None)
        case ev.CandidateChecked():
            _update(run, event.task, candidate=event.candidate, review=None)
        case ev.TaskReviewed():
            _update(run, event.task, review=event.findings)
        case ev.TaskMoved():
            _move_task(run, event)
        case ev.AttemptFailed():
            failures = run.tasks[event.task].failures + event.spends_a_retry
            _move(run, event.task, Phase.FAILED if event.final else Phase.PENDING)
            _update(run, event.task, failure=event.reason, failure_detail=event.detail)
            _update(run, event.task, failures=failures, blocks=(), approved=None)
        case ev.GateOpened():
            _update(run, event.task, gate=event.gate)
        case ev.GateApproved():
            approvers = tuple(dict.fromkeys((*run.tasks[event.task].approved_by, event.by)))
            _update(run, event.task, gate=None, approved=event.subject, approved_by=approvers)
        case ev.TaskBlocked():
            blocks = run.tasks[event.task].blocks + ((event.block.kind,) if event.block else ())
            _update(run, event.task, block=event.block, blocks=blocks)
        case ev.TaskAccepted():
            _accept(run, event)
        case ev.ChecksPassed():
            _pass_checks(run, event)
        case ev.HeadMoved():
            run.head = event.commit
            if event.text_version is not None:
                run.recorded_version = event.text_version
        case ev.ReviewRefused() | ev.RunReviewed() | ev.ReviewerReplaced() | ev.ReviewWaived():
            _note_review(run, event)
        case ev.TestsHandedOver():
            task = run.tasks[event.task]
            _update(run, event.task, tests=task.work, tester_report=task.report)
        case ev.PlanHandedOff():
            run.hand_off_tried, run.remark = True, event.problem
        case ev.RunHeld():
            _hold(run, event)
        case ev.MergeWanted():
            run.merge = event.why
        case ev.LandAsked():
            run.land_asked = True
        case ev.RunLanded():
            run.landed, run.land_asked, run.landed_notes = event.commit, False, len(run.notes)
            for task in list(run.tasks.values()):
                if task.phase is Phase.DONE and not task.landed:
                    _update(run, task.key, landed=True)
        case ev.PlanArchived():
            run.archive_tried, run.archived_to, run.remark = True, event.to, event.problem
        case ev.RollbackAsked():
            run.undoing, run.remark = event.tasks, ""
        case ev.RolledBack():
            _roll_back(run, event)
        case ev.Noted():
            run.notes += (event.text,)
            run.text_version += 1
            if event.instruction:
                run.instructions += (event.instruction,)
        case ev.Deviated():
            _update(run, event.task, deviations=(*run.tasks[event.task].deviations, event.text))
        case ev.PermissionAsked(permission):
            run.permissions[permission.id] = permission
            _stop_clock(run, permission.op, at)
        case ev.PermissionDecided():
            run.allowed_commands += (event.always,) if event.always else ()
            asked = run.permissions.pop(event.id, None)
            if asked and all(other.op != asked.op for other in run.permissions.values()):
                run.ops[asked.op] = replace(run.ops[asked.op], since=at)
        case ev.Spent():
            _charge(run, event.task, event.spend)
        case ev.NextAttemptRecast():
            run.next_cast = event.cast
        case ev.BaseBranchChanged():
            run.origin = replace(run.origin, base_branch=event.branch)
        case ev.RunRecovered():
            run.ops, run.permissions, run.strays, run.hold = {}, {}, (), None
            for task in list(run.tasks.values()):
                _update(run, task.key, op=None, ops=(), saved_ref=None)
                if not task.settled:
                    _move(run, task.key, Phase.PENDING)
                    _update(run, task.key, work=None, worker_finished=False, candidate=None)
                    _update(run, task.key, tests=None)
        case ev.RunPaused():
            run.paused = event.reason
            if event.over_budget:
                for number in run.ops:
                    _stop_clock(run, number, at)
                run.budget_from = run.spent
            for number, op in run.ops.items():
                if op.suspended and event.reason is None:
                    run.ops[number] = replace(op, since=at, suspended=False)
        case ev.CancelAsked():
            run.cancelled, run.hold = True, None
            if event.force:
                run.ops, run.permissions, run.strays = {}, {}, ()
        case ev.Rested():
            run.rest = event.state
        case _:
            assert_never(event)


def _is_within_an_attempt(run: Run, event: ev.Event) -> bool:
    if isinstance(event, ev.TaskMoved):
        return event.to in UNDER_WAY and run.tasks[event.task].phase in UNDER_WAY
    return isinstance(event, _PROGRESS)


def _update(run: Run, key: str, **changes: Any) -> None:
    # As `dataclasses.replace`, which would be most of the time that a replay takes.
    updated = object.__new__(TaskRun)
    updated.__dict__.update(run.tasks[key].__dict__, **changes)
    run.tasks[key] = updated


def _begin(run: Run, event: ev.EffectBegun, at: float) -> None:
    run.ops[event.op], run.last_op = Op(event.effect, at), event.op
    if key := task_of(event.effect):
        _update(run, key, op=event.op, ops=(*run.tasks[key].ops, event.op))
    by_agent = isinstance(event.effect, Work) and run.tasks[event.effect.task].spec.kind == "agent"
    if by_agent or isinstance(event.effect, Review):
        run.ops[event.op], run.next_cast = Op(event.effect, at, run.next_cast), Cast()


def _stop_clock(run: Run, number: int, at: float) -> None:
    op = run.ops[number]
    if op.since is not None:
        _charge(run, task_of(op.effect), Spend(seconds=at - op.since))
        run.ops[number] = replace(op, since=None)


def _charge(run: Run, key: str | None, spend: Spend) -> None:
    run.spent = run.spent.plus(spend)
    if key:
        _update(run, key, spent=run.tasks[key].spent.plus(spend))


def _move(run: Run, key: str, to: Phase) -> None:
    """Any move ends a gate or a block, and fences off the effect that was under way."""
    task = run.tasks[key]
    if to not in MOVES[task.phase]:
        raise ValueError(f"task {key} cannot go from {task.phase} to {to}")
    _update(run, key, phase=to, op=None, gate=None, block=None, reason="")


def _move_task(run: Run, event: ev.TaskMoved) -> None:
    if Phase.SKIPPED in (event.to, run.tasks[event.task].phase):
        run.text_version += 1
    if event.to is Phase.SKIPPED:
        skips = run.tasks[event.task].skips + 1
        _update(run, event.task, skips=skips, skipped_by_hand=event.by is None)
    _move(run, event.task, event.to)
    _update(run, event.task, reason=event.reason)
    if event.by:
        _update(run, event.task, failures=0, blocks=(), approved=None, refused_reviews=())
        if run.tasks[event.task].role == "reviewer":
            run.fix_rounds = 0


def _read_plan(run: Run, event: ev.PlanRead) -> None:
    if event.text != run.user_text:
        run.user_text, run.plan_text = event.text, event.text
        run.text_version += 1
    run.title, run.plan_error, run.written_checks = event.title, event.error, event.written_checks
    for entry in event.entries:
        known = run.tasks.get(entry.key)
        run.tasks[entry.key] = replace(known, entry=entry) if known else TaskRun(entry)
        if known and known.phase is Phase.PENDING and known.entry.proposed != entry.proposed:
            _update(run, entry.key, gate=None)
    run.tasks = {key: run.tasks[key] for key in (*event.order, *run.tasks)}


def _choose_start(run: Run, event: ev.StartChosen) -> None:
    run.stage, run.hold = (Stage.PREPARE if event.again else Stage.WORK), None
    run.interactive, run.include_changes = event.interactive, event.include_changes
    run.allow_failing |= event.allow_failing
    run.tolerated |= set(event.tolerated)
    run.dropped |= set(event.dropped)
    run.added += event.added
    run.answered |= set(event.answered)


def _start_attempt(run: Run, event: ev.AttemptStarted) -> None:
    task = run.tasks[event.task]
    _move(run, task.key, Phase.WORK if run.needs_worker(task) else Phase.VERIFY)
    _update(
        run,
        task.key,
        attempts=event.attempt,
        approved=None,
        approved_by=task.approved_by if task.approved else (),
        uncertain=None,
        worker_finished=False,
        candidate=None,
        refused_reviews=(),
    )


def _accept(run: Run, event: ev.TaskAccepted) -> None:
    task = run.tasks[event.task]
    _move(run, task.key, Phase.DONE)
    _update(run, task.key, commit=event.commit or None, verdict=event.verdict, undone=())
    _update(run, task.key, failure="", failure_detail="", accepted_at=run.changed_at)
    reviewed_alone = run.policy.review_tasks and task.confirmed and not task.entry.mends
    if _is_agent_work(run.tasks[task.key]):
        run.agent_work += 1
        run.unreviewed |= not reviewed_alone
    if candidate := task.candidate:
        run.detected = tuple(dict.fromkeys((*run.detected, *candidate.detected)))
        run.wants_archive |= candidate.wants_archive
        if candidate.plan_text is not None:
            run.plan_text = candidate.plan_text


def _is_agent_work(task: TaskRun) -> bool:
    by_agent = task.spec.kind == "agent" and task.worker_finished
    return task.verdict is not None and by_agent and task.role not in READ_ONLY_ROLES


def _pass_checks(run: Run, event: ev.ChecksPassed) -> None:
    run.tolerated -= set(event.commands)
    if event.for_now:
        run.checked_for_now = event.commit
    elif event.final:
        run.checked, run.final_checks = event.commit, event.commands
    if not event.all_passed:
        return
    for task in list(run.tasks.values()):
        if task.verdict and task.verdict.caveats:
            standing = tuple(
                c for c in task.verdict.caveats if c.kind not in _ENDS_WHEN_CHECKS_PASS
            )
            if standing != task.verdict.caveats:
                checks = tuple(dict.fromkeys((*task.verdict.checks, *event.commands)))
                verdict = replace(task.verdict, caveats=standing, checks=checks)
                _update(run, task.key, verdict=verdict)


def _note_review(
    run: Run, event: ev.ReviewRefused | ev.RunReviewed | ev.ReviewerReplaced | ev.ReviewWaived
) -> None:
    review = run.review_by(event.reviewer)
    match event:
        case ev.ReviewRefused(key, problem) if key:
            _update(run, key, refused_reviews=(*run.tasks[key].refused_reviews, problem))
        case ev.ReviewRefused(_, problem):
            review = replace(review, tries=review.tries + 1, refused=(*review.refused, problem))
        case ev.RunReviewed(commit, findings, name, summary):
            review = Reviewing(
                review.tries + 1, run.agent_work, commit, summary, findings, (), review.stand_in
            )
            run.holds = 0
            if name == MAIN_REVIEW:
                run.unreviewed = bool(blocking(findings))
        case ev.ReviewerReplaced(task=key):
            review = replace(review, stand_in=review.stand_in + 1, refused=())
            if key:
                _update(run, key, refused_reviews=())
        case ev.ReviewWaived(_, reason):
            review = replace(review, waived=reason)
    run.reviews[event.reviewer] = review


def _hold(run: Run, event: ev.RunHeld) -> None:
    was, run.hold = run.hold, event.hold
    if event.hold:
        run.holds, run.land_asked = run.holds + 1, False
    if event.by:
        run.holds, run.fix_rounds = 0, 0
        # The person may have changed the code, or mended the reviewer of their choice.
        for name, review in run.reviews.items():
            saw = None if was and was.kind == "review" else review.saw
            run.reviews[name] = replace(review, saw=saw, refused=(), stand_in=0)


def _roll_back(run: Run, event: ev.RolledBack) -> None:
    run.undoing, run.remark = (), event.problem
    run.text_version += 1
    took_a_commit = any(run.tasks[key].commit for key in event.tasks)
    for key in event.tasks:
        task = run.tasks[key]
        _move(run, key, Phase.DISCARDED if task.entry.mends else Phase.PENDING)
        run.tasks[key] = TaskRun(
            task.entry,
            run.tasks[key].phase,
            ops=task.ops,
            attempts=task.attempts,
            saved_ref=task.saved_ref,
            uncertain=task.uncertain,
            skips=task.skips,
            spent=task.spent,
            undone=task.verdict.steps if task.verdict else task.undone,
        )
    remains = run.origin.review_from or any(map(_is_agent_work, run.tasks.values()))
    if took_a_commit and remains:
        # What is left is not what any review has passed.
        run.agent_work, run.unreviewed = run.agent_work + 1, True
    rewritten = dict(event.rewritten)
    for task in list(run.tasks.values()):
        if task.commit in rewritten:
            _update(run, task.key, commit=rewritten[task.commit])
