"""Adds an event to a run. Nothing is decided here."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import assert_never

from planrun.engine.messages import events as ev
from planrun.engine.messages.effects import (
    AskForReport,
    Blocked,
    Effect,
    Review,
    Verified,
    Verify,
    Work,
    task_of,
)
from planrun.engine.messages.phases import Phase, Stage
from planrun.engine.messages.values import MAIN_REVIEW, AgentOverride, Finding, Spend, blocking
from planrun.engine.state import apply_landing, apply_task
from planrun.engine.state.apply_task import move, update
from planrun.engine.state.run import BegunEffect, Place, Reviewing, Run, TaskRun


@dataclass(slots=True)
class Change:
    """A decision in the making: each event takes effect at once and is kept for the journal."""

    run: Run
    now: float
    events: list[ev.Event] = field(default_factory=list)
    mask: Callable[[str], str] = str
    """Masks the secrets in a text. Notes go through it, since they are committed with the plan."""

    def emit(self, *events: ev.Event) -> None:
        for event in events:
            if isinstance(event, ev.Noted):
                event = ev.Noted(self.mask(event.text), event.instruction, event.task)
            apply(self.run, event, self.now)
            self.events.append(event)

    def begin(self, effect: Effect) -> None:
        self.emit(ev.EffectBegun(self.run.last_effect_id + 1, effect))


def new_run(event: ev.RunStarted, at: float) -> Run:
    run = Run(event.origin, event.policy, event.settings, event.flags, at, at)
    run.unreviewed = event.origin.review_from is not None
    run.agent_work = int(run.unreviewed)
    return run


def apply(run: Run, event: ev.Event, at: float) -> None:
    run.rest, run.changed_at = None, at
    match event:
        case ev.RunStarted():
            raise ValueError("a run starts only once")
        case ev.SettingsAdopted():
            if event.policy.given_checks != run.policy.given_checks:
                run.checked = None
            was_live = run.ticks_as_it_goes
            run.policy, run.settings, run.flags = event.policy, event.settings, event.flags
            apply_landing.note_withdrawn_ticks(run, was_live)
        case ev.PlanRead():
            _read_plan(run, event)
        case ev.PlanPutBack():
            run.plan_put_back = True
        case ev.TaskAdded(entry):
            run.tasks[entry.key] = TaskRun(
                entry, work=entry.conflict.work if entry.conflict else None
            )
            run.fix_rounds += entry.mends in ("review", "checks")
        case ev.ScopeSet():
            run.whole, run.picked = event.whole, frozenset(event.picked)
        case ev.StartChosen():
            _choose_start(run, event)
        case ev.SandboxChosen(sandbox):
            run.sandboxes = (*run.sandboxes, sandbox) if run.stage is Stage.WORK else (sandbox,)
        case ev.RunPrepared():
            run.base, run.snapshot, run.head = event.base, event.head, event.head
            run.footing = run.fork = run.since = event.base
            run.dirty, run.detected = event.dirty, event.detected
            run.surveyed, run.left_out = event.surveyed, {}
            run.stage, run.include_changes = Stage.BASELINE, False
        case ev.ChecksLeftOut():
            run.left_out = run.left_out | {result.command: result for result in event.results}
        case ev.ChecksSpared(commands):
            run.spared = frozenset(commands)
        case ev.EffectBegun():
            _begin(run, event, at)
        case ev.EffectSuspended():
            _stop_clock(run, event.effect_id, at)
            run.effects[event.effect_id] = replace(run.effects[event.effect_id], suspended=True)
        case ev.EffectEnded(ended):
            _stop_clock(run, ended, at)
            run.permissions = {k: p for k, p in run.permissions.items() if p.effect_id != ended}
            key = task_of(run.effects.pop(ended).effect)
            if key and run.tasks[key].effect_id == ended:
                update(run, key, effect_id=None)
        case ev.WorkerLost():
            if not event.proven_gone:
                run.strays += (event.where,)
            if event.task:
                ref = event.ref or run.tasks[event.task].saved_ref
                uncertain = event.reason if event.uncertain else None
                update(run, event.task, saved_ref=ref, uncertain=uncertain)
        case ev.AttemptStarted():
            apply_task.start_attempt(run, event)
        case ev.WorkSaved():
            apply_task.save_work(run, event)
            _keep_minor(run, event.task, event.report.findings if event.report else ())
        case ev.ReportAsked():
            move(run, event.task, Phase.JUDGE, report_asked="now")
        case ev.ReportGiven(key, report):
            update(run, key, report_asked="before", report=report or run.tasks[key].report)
            _keep_minor(run, key, report.findings if report else ())
        case ev.Replied(key, exchange):
            update(run, key, exchanges=(*run.tasks[key].exchanges, exchange), block=None)
        case ev.TaskOpened(key, by):
            update(run, key, opened_by=by, openings=run.tasks[key].openings + bool(by))
        case ev.WorkSubmitted():
            apply_task.submit(run, event)
        case ev.Commented(comment):
            run.comments, run.last_comment_id = (*run.comments, comment), comment.id
        case ev.CommentWithdrawn():
            run.comments = tuple(each for each in run.comments if each.id != event.id)
        case ev.CommentsSent(ids, key):
            work = run.tasks[key].work
            run.comments = tuple(
                replace(c, sent_to=key, sent_with=work) if c.id in ids else c for c in run.comments
            )
            run.fix_rounds, run.land_asked = 0, False
        case ev.CommentsReturned(key):
            run.comments = tuple(
                replace(c, sent_to=None) if c.sent_to == key else c for c in run.comments
            )
        case ev.WorkKept():
            run.kept += (event.kept,)
        case ev.CandidateMade(key, commit):
            apply_task.update_place(run, key, commit=commit)
        case ev.ResultHeld(key, candidate) if candidate:
            apply_task.update_place(run, key, commit=candidate.commit, held=Verified(candidate))
        case ev.ResultHeld(key, _, refused, block):
            apply_task.update_place(run, key, commit="", held=Blocked(block) if block else refused)
        case ev.ChecksCollided(why):
            run.collided = why
        case ev.CandidateChecked():
            apply_task.update_place(run, event.task, commit=event.candidate.commit, held=None)
            update(run, event.task, candidate=event.candidate, review=None)
            if run.tasks[event.task].report_asked == "now":
                update(run, event.task, report_asked=None)
        case ev.TaskReviewed():
            update(run, event.task, review=event.findings)
            _keep_minor(run, event.task, event.findings)
        case ev.TaskMoved():
            apply_task.move_task(run, event)
        case ev.AttemptFailed():
            failures = run.tasks[event.task].failures + event.spends_a_retry
            to = Phase.FAILED if event.final else Phase.PENDING
            move(run, event.task, to, failure=event.reason, failure_detail=event.detail)
            update(run, event.task, failures=failures, blocks=(), approved=None)
            if event.for_proof:
                update(run, event.task, asked_for_proof=True)
            if event.for_stated:
                update(run, event.task, sent_back_for_stated=True)
        case ev.GateOpened():
            update(run, event.task, gate=event.gate)
        case ev.GateApproved():
            approvers = tuple(dict.fromkeys((*run.tasks[event.task].approved_by, event.by)))
            update(run, event.task, gate=None, approved=event.subject, approved_by=approvers)
        case ev.TaskBlocked():
            blocks = run.tasks[event.task].blocks + ((event.block.kind,) if event.block else ())
            update(run, event.task, block=event.block, blocks=blocks)
        case ev.TaskAccepted():
            apply_task.accept(run, event)
        case ev.VerdictRevised():
            together = dict.fromkeys((*run.tasks[event.task].checked_with, *event.checked_with))
            update(run, event.task, checked_with=tuple(together))
            apply_task.revise(run, event.task, event.verdict)
        case ev.FlakesSeen():
            run.flaky = tuple(dict.fromkeys((*run.flaky, *event.flaky)))
        case ev.ChecksPassed():
            _pass_checks(run, event)
        case ev.HeadMoved():
            if event.revisions:
                apply_landing.note_recorded_verdicts(run, event)
            if event.commit != run.head:
                run.head, run.head_checked_as = event.commit, ""
            if event.text_version is not None:
                run.recorded_version = event.text_version
            if event.joined:
                apply_landing.join(run, event.joined)
        case ev.ReviewRefused() | ev.RunReviewed() | ev.ReviewerReplaced() | ev.ReviewWaived():
            _note_review(run, event)
        case ev.TestsHandedOver():
            task = run.tasks[event.task]
            update(run, event.task, tests=task.work, tester_report=task.report)
        case ev.PlanHandedOff():
            run.hand_off_tried, run.remark = True, event.problem
        case ev.RunHeld():
            _hold(run, event)
        case ev.MergeWanted():
            run.merge = event.why
        case ev.LandAsked():
            run.land_asked, run.pull_asked = True, event.pull
        case ev.RunLanded():
            apply_landing.land(run, event)
        case ev.PullRequestChosen():
            was_live, run.request_chosen = run.ticks_as_it_goes, True
            apply_landing.note_withdrawn_ticks(run, was_live and not event.keeps_ticks)
        case ev.PushWithheld():
            run.push_withheld = event.withheld
        case ev.RunPushed():
            run.push, run.delivered, run.land_asked = event, event.commit, False
        case ev.RequestMerged():
            run.merged_upstream, run.delivered, run.land_asked = event.commit, event.commit, False
        case ev.PlanArchived():
            run.archive_tried, run.archived_to, run.remark = True, event.to, event.problem
        case ev.RollbackAsked():
            run.undoing, run.remark = event.tasks, ""
        case ev.RolledBack():
            apply_task.roll_back(run, event)
        case ev.Noted():
            run.notes += (event.text,)
            run.text_version += 1
            if event.task:
                update(run, event.task, notes=(*run.tasks[event.task].notes, event.text))
            if event.instruction:
                run.instructions += (event.instruction,)
        case ev.Deviated():
            update(run, event.task, deviations=(*run.tasks[event.task].deviations, event.text))
        case ev.PermissionAsked(permission):
            run.permissions[permission.id] = permission
            _stop_clock(run, permission.effect_id, at)
        case ev.PermissionDecided():
            run.allowed_commands += (event.always,) if event.always else ()
            asked = run.permissions.pop(event.id, None)
            still_asking = {other.effect_id for other in run.permissions.values()}
            if asked and asked.effect_id not in still_asking:
                run.effects[asked.effect_id] = replace(run.effects[asked.effect_id], since=at)
        case ev.Spent():
            _charge(run, event.task, event.spend)
        case ev.NextAgentChosen():
            run.next_override = event.override
        case ev.BaseBranchChanged():
            run.origin = replace(run.origin, base_branch=event.branch)
        case ev.RunRecovered():
            run.effects, run.permissions, run.strays, run.hold = {}, {}, (), None
            for task in list(run.tasks.values()):
                update(run, task.key, effect_id=None, effect_ids=(), saved_ref=None)
                if not task.settled:
                    move(run, task.key, Phase.PENDING, work=None, tests=None)
                    update(run, task.key, worker_finished=False, candidate=None)
        case ev.RunPaused():
            run.paused = event.reason
            if event.over_budget:
                for number in run.effects:
                    _stop_clock(run, number, at)
                run.budget_from = run.spent
            for number, begun in run.effects.items():
                if begun.suspended and event.reason is None:
                    run.effects[number] = replace(begun, since=at, suspended=False)
        case ev.CancelAsked():
            run.cancelled, run.hold = True, None
            if event.force:
                run.effects, run.permissions, run.strays = {}, {}, ()
        case ev.Rested():
            run.rest = event.state
            if run.completed:
                # A run that an earlier release completed gets no further commit.
                run.revisions_recorded = run.revisions, run.head
        case _:
            assert_never(event)


def _begin(run: Run, event: ev.EffectBegun, at: float) -> None:
    effect, effect_id = event.effect, event.effect_id
    run.effects[effect_id], run.last_effect_id = BegunEffect(effect, at), effect_id
    if key := task_of(effect):
        update(run, key, effect_id=effect_id, effect_ids=(*run.tasks[key].effect_ids, effect_id))
    if isinstance(effect, Verify):
        update(run, effect.task, place=Place(effect_id, effect.onto))
    by_agent = isinstance(effect, Work) and run.tasks[effect.task].spec.kind == "agent"
    if by_agent or isinstance(effect, Review):
        run.effects[effect_id] = BegunEffect(effect, at, run.next_override)
        if isinstance(effect, Work) and run.tasks[effect.task].override != run.next_override:
            update(run, effect.task, override=run.next_override)
        run.next_override = AgentOverride()
    elif isinstance(effect, AskForReport):
        run.effects[effect_id] = BegunEffect(effect, at, run.tasks[effect.task].override)


def _stop_clock(run: Run, number: int, at: float) -> None:
    begun = run.effects[number]
    if begun.since is not None:
        _charge(run, task_of(begun.effect), Spend(seconds=at - begun.since))
        run.effects[number] = replace(begun, since=None)


def _charge(run: Run, key: str | None, spend: Spend) -> None:
    run.spent = run.spent.plus(spend)
    if key:
        update(run, key, spent=run.tasks[key].spent.plus(spend))


def _read_plan(run: Run, event: ev.PlanRead) -> None:
    if event.text != run.user_text:
        run.text_version += 1
        run.edited_version = run.text_version if run.user_text else 0
        run.user_text, run.plan_text = event.text, event.text
        run.rewrites, run.landed_rewrites = run.unlanded_rewrites, 0
    run.title, run.plan_error, run.written_checks = event.title, event.error, event.written_checks
    # A task that is reworded past recognition comes back as a new one, under its old id.
    gated = {task.spec.id for task in run.tasks.values() if task.gated_at_start}
    gated -= {run.tasks[key].spec.id for key in event.order if gated and key in run.tasks}
    for entry in event.entries:
        known = run.tasks.get(entry.key)
        new = TaskRun(entry, gated_at_start=entry.spec.id in gated)
        run.tasks[entry.key] = replace(known, entry=entry) if known else new
        if not known and entry.key in run.origin.landed_before:
            run.landed_as[entry.key] = entry.spec
        if known and known.phase is Phase.PENDING and known.entry.proposed != entry.proposed:
            update(run, entry.key, gate=None)
    run.tasks = {key: run.tasks[key] for key in (*event.order, *run.tasks)}
    _gate_outside_effects(run)


def _gate_outside_effects(run: Run) -> None:
    for task in list(run.tasks.values()) if run.gates_outside_effects else ():
        if task.spec.outside_effect:
            update(run, task.key, gated_at_start=True)


def _choose_start(run: Run, event: ev.StartChosen) -> None:
    run.stage, run.hold = (Stage.PREPARE if event.again else Stage.WORK), None
    run.interactive, run.include_changes = event.interactive, event.include_changes
    run.allow_failing |= event.allow_failing
    run.known_failures |= event.known_failures
    run.unchecked |= event.unchecked
    run.failed_at_start = event.failures
    run.tolerated |= set(event.tolerated)
    run.dropped |= set(event.dropped)
    run.added += event.added
    run.answered |= set(event.answered)
    run.to_repeat |= set(event.repeated)
    run.gates_outside_effects |= event.gate_outside_effects
    _gate_outside_effects(run)
    for key in event.reticked:
        update(run, key, reticks=run.tasks[key].reticks + 1)


def _pass_checks(run: Run, event: ev.ChecksPassed) -> None:
    run.tolerated -= set(event.commands)
    run.spared -= set(event.commands)
    if event.for_now:
        run.checked_for_now = event.commit
    elif event.final:
        run.checked, run.final_checks = event.commit, event.commands
    if event.all_passed:
        with_caveats = (
            (k, t.verdict) for k, t in run.tasks.items() if t.verdict and t.verdict.caveats
        )
        waiting = {key: verdict for key, verdict in with_caveats if verdict.rests_on_later_checks}
        for key, verdict in waiting.items():
            apply_task.revise(run, key, verdict.after_passing(event.commands))
        together = tuple(dict.fromkeys((*waiting, run.last_accepted))) if waiting else ()
        for key in together:
            update(run, key, checked_with=together)


def _keep_minor(run: Run, key: str, findings: tuple[Finding, ...]) -> None:
    if findings:
        update(run, key, minor_findings=_with_minor(run.tasks[key].minor_findings, findings))


def _with_minor(kept: tuple[Finding, ...], findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
    return tuple(dict.fromkeys((*kept, *(each for each in findings if not each.blocks))))


def _note_review(
    run: Run, event: ev.ReviewRefused | ev.RunReviewed | ev.ReviewerReplaced | ev.ReviewWaived
) -> None:
    review = run.review_by(event.reviewer)
    match event:
        case ev.ReviewRefused(key, problem) if key:
            update(run, key, refused_reviews=(*run.tasks[key].refused_reviews, problem))
        case ev.ReviewRefused(_, problem):
            review = replace(review, tries=review.tries + 1, refused=(*review.refused, problem))
        case ev.RunReviewed(commit, findings, name, summary):
            tries, fallback = review.tries + 1, review.fallback_index
            minor = _with_minor(review.minor_findings, findings)
            review = Reviewing(
                tries, run.agent_work, commit, summary, findings, (), fallback, None, minor
            )
            run.holds = 0
            if name == MAIN_REVIEW:
                run.unreviewed = bool(blocking(findings))
        case ev.ReviewerReplaced(task=key):
            review = replace(review, fallback_index=review.fallback_index + 1, refused=())
            if key:
                update(run, key, refused_reviews=())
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
            run.reviews[name] = replace(review, saw=saw, refused=(), fallback_index=0)
