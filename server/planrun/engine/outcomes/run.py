"""Settles an effect's outcome. Those that belong to a task are passed on to `attempts`."""

from dataclasses import replace

from planrun.engine.messages import effects as fx
from planrun.engine.messages import events as ev
from planrun.engine.messages.phases import Stage
from planrun.engine.messages.values import Block, Hold
from planrun.engine.outcomes import attempts
from planrun.engine.rules import checkout
from planrun.engine.rules.backoff import with_wake_time
from planrun.engine.scheduling import conflicts, finish, groups, reviews, start_questions
from planrun.engine.state.apply import Change


def settle(change: Change, effect_id: int, outcome: fx.Outcome) -> None:
    run = change.run
    if effect_id not in run.effects:
        return
    if isinstance(outcome, fx.Suspended):
        if run.paused is not None:
            change.emit(ev.EffectSuspended(effect_id))
        return
    effect = run.effects[effect_id].effect
    key = fx.task_of(effect)
    current = key is None or run.tasks[key].effect_id == effect_id
    change.emit(ev.EffectEnded(effect_id))
    if isinstance(outcome, fx.Lost):
        _lose(change, effect, outcome)
    if key and (run.cancelled or not current):
        # The result of an abandoned attempt counts for nothing, but its work is kept.
        if isinstance(outcome, fx.Worked):
            change.emit(ev.WorkSaved(key, outcome.work))
    elif key:
        attempts.settle(change, run.tasks[key], effect, outcome)
    elif not run.cancelled:
        _settle_for_run(change, effect, outcome)
    if isinstance(outcome, fx.HeadAt) and outcome.met_others and not (run.merge or run.cancelled):
        change.emit(ev.MergeWanted("include"))


def _lose(change: Change, effect: fx.Effect, lost: fx.Lost) -> None:
    run, key = change.run, fx.task_of(effect)
    task = run.tasks[key] if key and isinstance(effect, fx.Work) else None
    uncertain = task is not None and checkout.is_uncertain_if_lost(run, task)
    change.emit(ev.WorkerLost(key, lost.where, lost.proven_gone, lost.ref, lost.reason, uncertain))


def _settle_for_run(change: Change, effect: fx.Effect, outcome: fx.Outcome) -> None:
    run = change.run
    match effect, outcome:
        case _, fx.Stopped():
            pass
        case fx.PrepareLane(), _:
            # If its setup failed, the first task in that lane tries again and reports it.
            pass
        case fx.Review(), _ if not reviews.is_wanted(run, effect):
            pass
        case _, fx.Lost(reason):
            _settle_for_run(change, effect, fx.Blocked(Block("transient", reason)))
        case fx.Undo(), fx.Blocked(block):
            change.emit(ev.RolledBack((), problem=f"Nothing was rolled back. {block.reason}"))
        case fx.Archive(), fx.Blocked(block):
            change.emit(ev.PlanArchived(None, f"The plan was not archived. {block.reason}"))
        case fx.HandOff(), fx.Blocked(block):
            change.emit(ev.PlanHandedOff(block.reason))
        case _, fx.Blocked(block):
            if isinstance(effect, fx.Review) and reviews.fall_back(change, effect, block.reason):
                return
            wake_at = with_wake_time(block, run.holds, change.now).wake_at
            lands = isinstance(effect, fx.Land | fx.Push)
            hold = Hold("landing" if lands else "trouble", block.reason)
            if block.kind == "branch" and not finish.is_complete(run):
                hold = replace(hold, kind="branch")
            change.emit(ev.RunHeld(replace(hold, detail=block.detail, wake_at=wake_at)))
        case fx.Prepare(), fx.Prepared():
            found = (outcome.base, outcome.head, outcome.dirty, outcome.detected)
            change.emit(ev.RunPrepared(*found, surveyed=True))
        case fx.CheckHead(), fx.Checked(results) if run.stage is Stage.BASELINE:
            if outcome.spared:
                change.emit(ev.ChecksSpared(outcome.spared))
            finish.note_flakes(change, results)
            counting = [r for r in results if not r.optional or start_questions.may_grant(run, r)]
            if left_out := tuple(r for r in results if r.status == "failed" and r not in counting):
                change.emit(ev.ChecksLeftOut(left_out))
            start_questions.on_baseline(change, counting)
        case fx.CheckHead(commit), fx.Checked():
            if run.stage is Stage.WORK:
                finish.on_checked(change, commit, outcome)
        case fx.Review(), fx.Reviewed():
            reviews.on_reviewed(change, effect, outcome)
        case fx.HandOff(), fx.Landed():
            change.emit(ev.PlanHandedOff())
        case fx.Record(_, revisions), fx.HeadAt(commit) if revisions:
            change.emit(ev.HeadMoved(commit, revisions=revisions))
        case fx.Record(version), fx.HeadAt(commit):
            change.emit(ev.HeadMoved(commit, version))
        case fx.Merge(), fx.HeadAt(commit):
            change.emit(ev.HeadMoved(commit, joined=outcome.joined), ev.MergeWanted(None))
        case fx.Merge(), fx.Conflicted(conflict):
            change.emit(ev.MergeWanted(None))
            conflicts.add(change, conflict)
        case fx.Merge(to_land), fx.Refused(reason):
            change.emit(ev.MergeWanted(None))
            if to_land:
                change.emit(ev.RunHeld(Hold("landing", reason)))
        case fx.Undo(tasks), fx.HeadAt(commit, rewritten):
            change.emit(ev.HeadMoved(commit), ev.RolledBack(tasks, rewritten))
            groups.reopen(change, tasks)
        case fx.Land(commit) | fx.Push(commit), fx.Landed():
            change.emit(ev.RunLanded(commit, outcome.landed_as))
        case fx.Push(commit), fx.Pushed(remote, url, problem):
            change.emit(ev.RunPushed(commit, remote, url, problem))
        case fx.Push(commit), fx.MergedUpstream():
            change.emit(ev.RequestMerged(commit))
        case fx.Land() | fx.Push(), fx.BaseMoved():
            change.emit(ev.MergeWanted("land"))
        case fx.Archive(), fx.Landed(archived_to):
            change.emit(ev.PlanArchived(archived_to))
        case _:
            raise ValueError(f"{outcome} cannot come of {effect}")
