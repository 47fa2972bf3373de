"""Applies the events that join a run's branch with the user's, in either direction."""

from planrun.engine.messages import events as ev
from planrun.engine.messages.phases import Phase, Stage
from planrun.engine.messages.values import Joined
from planrun.engine.state.apply_task import rename_commits, update
from planrun.engine.state.run import PlanRewrite, Run


def join(run: Run, joined: Joined) -> None:
    if joined.footing:
        run.footing = run.fork = joined.footing
    newest = joined.upstream or joined.footing
    if newest and newest != run.head and not any(task.landed for task in run.tasks.values()):
        run.since = newest
    run.included += joined.included
    for before, after in joined.plan_edits:
        run.rewrites += (PlanRewrite(before, after),)
        run.text_version += 1
    if joined.included and run.agent_work:
        run.agent_work, run.unreviewed = run.agent_work + 1, True
    rename_commits(run, dict(joined.rewritten))


def note_recorded_verdicts(run: Run, moved: ev.HeadMoved) -> None:
    """Their commit changes no file, so the checks that the head got through hold for it too."""
    run.revisions_recorded = moved.revisions, moved.commit
    if run.checked == run.head:
        run.checked = moved.commit
    if run.checked_for_now == run.head:
        run.checked_for_now = moved.commit


def land(run: Run, event: ev.RunLanded) -> None:
    run.landed = run.delivered = run.fork = event.commit
    run.footing = event.landed_as or event.commit
    run.land_asked, run.landed_notes = False, len(run.notes)
    run.landed_rewrites = len(run.rewrites)
    run.catch_ups, run.plan_put_back = run.catch_ups + run.plan_put_back, False
    for task in list(run.tasks.values()):
        if task.phase is Phase.DONE and not task.landed:
            update(run, task.key, landed=True, landed_as=task.commit and event.landed_as)


def note_withdrawn_ticks(run: Run, ticked_as_it_went: bool) -> None:
    """The marks that are taken out of the user's file now are all made again by the landing."""
    if ticked_as_it_went and not run.ticks_as_it_goes and run.stage is Stage.WORK:
        run.ticks_withdrawn = run.plan_put_back = True
