"""Applies the events that take a task from one phase to another."""

from dataclasses import replace
from typing import Any

from planrun.engine.messages import events as ev
from planrun.engine.messages.phases import MOVES, SETTLED, Phase, Stage
from planrun.engine.messages.values import Report
from planrun.engine.messages.verdict import Verdict
from planrun.engine.state.run import PlanRewrite, Run, TaskRun


def update(run: Run, key: str, **changes: Any) -> None:
    run.tasks[key] = replace(run.tasks[key], **changes)


def update_place(run: Run, key: str, **changes: Any) -> None:
    if place := run.tasks[key].place:
        update(run, key, place=replace(place, **changes))


def move(run: Run, key: str, to: Phase, reason: str = "", **changes: Any) -> None:
    """Any move ends a gate or a block, and voids the outcome of the effect that was under way."""
    task = run.tasks[key]
    if to not in MOVES[task.phase]:
        raise ValueError(f"task {key} cannot go from {task.phase} to {to}")
    changes["place"] = task.place if to in (Phase.JUDGE, Phase.ACCEPT) else None
    update(run, key, phase=to, effect_id=None, gate=None, block=None, reason=reason, **changes)
    if to in SETTLED and task.opened_by:
        update(run, key, opened_by=None)


def move_task(run: Run, event: ev.TaskMoved) -> None:
    if Phase.SKIPPED in (event.to, run.tasks[event.task].phase):
        run.text_version += 1
    if event.to is Phase.SKIPPED:
        skips = run.tasks[event.task].skips + 1
        update(run, event.task, skips=skips, skipped_by_hand=event.by is None)
    if event.to is Phase.TICKED:
        earned = run.ran_before(event.task) and not run.tasks[event.task].attempts
        update(run, event.task, ticked_mid_run=run.stage is Stage.WORK and not earned)
    move(run, event.task, event.to, event.reason)
    if event.by:
        update(run, event.task, failures=0, blocks=(), approved=None, refused_reviews=(), reticks=0)
        if run.tasks[event.task].role == "reviewer":
            run.fix_rounds = 0


def start_attempt(run: Run, event: ev.AttemptStarted) -> None:
    task = run.tasks[event.task]
    # A checkpoint has a worker only in an attempt that names a role.
    has_worker = bool(event.role) or not (task.spec.kind == "manual" or task.spec.checkpoint)
    move(
        run,
        task.key,
        Phase.WORK if has_worker else Phase.VERIFY,
        attempts=event.attempt,
        approved=None,
        approved_by=task.approved_by if task.approved else (),
        uncertain=None,
        rolled_back=False,
        worker_finished=False,
        candidate=None,
        refused_reviews=(),
        report_asked=None,
        done_by="",
        had_an_agent=task.had_an_agent or bool(event.role),
    )


def submit(run: Run, event: ev.WorkSubmitted) -> None:
    key, work = event.task, event.work
    # Mending finished work does not do the steps that its worker left out.
    said = run.tasks[key].report
    left = said.steps_left if said and not said.falls_short else ()
    report = Report(steps_left=left) if left else None
    start_attempt(run, ev.AttemptStarted(key, run.tasks[key].attempts + 1))
    move(run, key, Phase.VERIFY, work=work, saved_ref=work.ref, worker_finished=True)
    update(run, key, done_by=event.by, report=report, review=None, failures=0, blocks=())


def save_work(run: Run, event: ev.WorkSaved) -> None:
    key, conflict = event.task, run.tasks[event.task].entry.conflict
    # Without its markers, the work on a conflict would be the user's side alone.
    work = event.work or (conflict.work if conflict else None)
    update(run, key, work=work, report=event.report, worker_finished=event.finished)
    if work:
        update(run, key, saved_ref=work.ref)
    else:
        update(run, key, tests=None)


def accept(run: Run, event: ev.TaskAccepted) -> None:
    task = run.tasks[event.task]
    move(run, task.key, Phase.DONE, failure="", failure_detail="", accepted_at=run.changed_at)
    update(run, task.key, commit=event.commit or None, verdict=event.verdict, undone=())
    update(run, task.key, first_verdict=event.verdict)
    run.last_accepted = task.key
    reviewed_alone = run.policy.review_tasks and task.confirmed and not task.is_fix_task
    if task.has_agent_work:
        run.agent_work += 1
        run.unreviewed |= not reviewed_alone
    if candidate := task.candidate:
        run.head_checked_as = candidate.commit
        run.detected = tuple(dict.fromkeys((*run.detected, *candidate.detected)))
        run.wants_archive |= candidate.wants_archive
        if candidate.plan_text is not None:
            if run.in_checkout(task):
                run.rewrites, run.landed_rewrites = (), 0
            else:
                base = candidate.plan_base or run.plan_text
                run.rewrites += (PlanRewrite(base, candidate.plan_text),)
            run.plan_text = candidate.plan_text


def revise(run: Run, key: str, verdict: Verdict) -> None:
    task = run.tasks[key]
    run.revisions += verdict != task.verdict and not task.is_fix_task
    update(run, key, verdict=verdict)


def roll_back(run: Run, event: ev.RolledBack) -> None:
    run.undoing, run.remark = (), event.problem
    run.text_version += 1
    took_a_commit = any(run.tasks[key].commit for key in event.tasks)
    for key in event.tasks:
        task = run.tasks[key]
        move(run, key, Phase.DISCARDED if task.is_fix_task else Phase.PENDING)
        run.tasks[key] = TaskRun(
            task.entry,
            run.tasks[key].phase,
            effect_ids=task.effect_ids,
            attempts=task.attempts,
            saved_ref=task.saved_ref,
            uncertain=task.uncertain,
            skips=task.skips,
            spent=task.spent,
            exchanges=task.exchanges,
            openings=task.openings,
            gated_at_start=task.gated_at_start,
            rolled_back=task.attempts > 0,
            undone=task.verdict.steps if task.verdict else task.undone,
        )
    remains = any(t.verdict and t.has_agent_work for t in run.tasks.values())
    if took_a_commit and (remains or run.origin.review_from):
        # What is left is not what any review has passed.
        run.agent_work, run.unreviewed = run.agent_work + 1, True
    rename_commits(run, dict(event.rewritten))


def rename_commits(run: Run, rewritten: dict[str, str]) -> None:
    for task in list(run.tasks.values()):
        if task.commit in rewritten:
            update(run, task.key, commit=rewritten[task.commit])
