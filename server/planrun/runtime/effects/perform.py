"""Performs an effect. Whatever goes wrong, the engine gets an outcome."""

import traceback
from contextlib import nullcontext, suppress
from typing import assert_never

from msgspec import structs

from planrun.engine.messages import effects as fx
from planrun.engine.messages.values import Block
from planrun.engine.rules.checkout import has_lanes
from planrun.engine.run_kinds import kind_of
from planrun.errors import PlanrunError
from planrun.repo.landing.fast_forward import OtherBranch
from planrun.runtime import run_branch
from planrun.runtime.earlier_gits import wait_for_earlier_gits
from planrun.runtime.effect_context import EffectContext, Frozen, Interrupted, ProcessLost
from planrun.runtime.effects import (
    check,
    land,
    merge,
    prepare,
    push,
    review,
    team_plan,
    undo,
    verify,
    work,
)
from planrun.runtime.effects.accept import accept, record
from planrun.runtime.effects.ask_for_report import ask_for_report
from planrun.runtime.effects.land import archive
from planrun.runtime.effects.prepare_lane import prepare_lane
from planrun.runtime.effects.record_verdicts import record_verdicts
from planrun.runtime.masking import PROSE, masked, scanner_for
from planrun.runtime.notices import Finished
from planrun.runtime.sandbox.unguarded import watching_checkout
from planrun.runtime.workdirs.lane_files import LaneFiles


def perform(ctx: EffectContext) -> Finished:
    outcome = _outcome_of(ctx)
    if isinstance(outcome, fx.HeadAt) and run_branch.met_others(ctx):
        outcome = structs.replace(outcome, met_others=True)
    try:
        return _without_secrets(ctx, outcome)
    except Exception as error:
        return Finished(_after(ctx, error))


def _without_secrets(ctx: EffectContext, outcome: fx.Outcome) -> Finished:
    # Made anew, since a worker may have written a file of secrets.
    ctx.scanner = scanner_for(ctx.run, ctx.paths)
    # A team's answer is a plan, whose commands a mask would break.
    fields = PROSE | {"answer"} if kind_of(ctx.run).commits else PROSE
    return Finished(masked(outcome, ctx.mask, fields), ctx.all_kept())


def _outcome_of(ctx: EffectContext) -> fx.Outcome:
    try:
        wait_for_earlier_gits(ctx)
        with watching_checkout(ctx) if _runs_agents_code_in_a_lane(ctx) else nullcontext():
            return _dispatch(ctx)
    except Interrupted:
        with suppress(PlanrunError, OSError):
            _clear_litter(ctx)
        return fx.Stopped()
    except Frozen:
        return fx.Suspended()
    except ProcessLost as lost:
        return work.give_up(ctx, "Its supervisor died.", proven_gone=lost.proven_gone)
    except Exception as error:
        return _after(ctx, error)


def _runs_agents_code_in_a_lane(ctx: EffectContext) -> bool:
    run, task = ctx.run, ctx.task
    match ctx.effect:
        case fx.Work() if task:
            return task.spec.kind == "agent" and not run.in_checkout(task)
        case fx.Verify(_, onto) if task:
            may_hold_some = task.spec.kind == "agent" or run.agent_work or onto != run.head
            return bool(may_hold_some) and not run.in_checkout(task)
        case fx.CheckHead():
            return bool(run.agent_work) and has_lanes(run)
    return isinstance(ctx.effect, fx.Review | fx.AskForReport)


def _clear_litter(ctx: EffectContext) -> None:
    """What a stopped check or setup leaves would later be taken for a person's work."""
    lane = ctx.lanes.leased_to(ctx.effect_id)
    has_worker = isinstance(ctx.effect, fx.Work) and work.may_have_run(ctx)
    if lane and not lane.may_hold_work and not has_worker:
        files = LaneFiles(ctx)
        if not files.git("status", "--porcelain", "--untracked-files=no"):
            files.sweep()


def _after(ctx: EffectContext, error: Exception) -> fx.Outcome:
    reason = _explain(ctx, error)
    if isinstance(ctx.effect, fx.Work) and work.may_have_run(ctx):
        return work.give_up(ctx, reason, proven_gone=work.has_exited(ctx))
    return fx.Blocked(Block("branch" if isinstance(error, OtherBranch) else "trouble", reason))


def _explain(ctx: EffectContext, error: Exception) -> str:
    if isinstance(error, PlanrunError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error}. Mend that, then retry."
    traceback.print_exc()
    log = ctx.paths.run(ctx.run.origin.id) / "controller.log"
    return f"planrun hit a bug: {error!r}. Retry, and please report it with {log}."


def _dispatch(ctx: EffectContext) -> fx.Outcome:
    effect = ctx.effect
    if isinstance(effect, fx.Work):
        return work.work(ctx, effect)
    if isinstance(effect, fx.Review):
        return review.review(ctx, effect)
    if isinstance(effect, fx.AskForReport):
        return ask_for_report(ctx, effect)
    ctx.take_over()
    match effect:
        case fx.Prepare():
            return prepare.prepare(ctx, effect)
        case fx.CheckHead():
            return check.check_head(ctx, effect)
        case fx.PrepareLane():
            return prepare_lane(ctx, effect)
        case fx.Verify():
            return verify.verify(ctx, effect)
        case fx.Accept(key) if kind_of(ctx.run).delivers_a_plan(ctx.run.tasks[key]):
            return team_plan.deliver(ctx, effect)
        case fx.HandOff():
            return team_plan.hand_off(ctx)
        case fx.Accept():
            return accept(ctx, effect)
        case fx.Record():
            return record_verdicts(ctx) if effect.revisions else record(ctx)
        case fx.Merge():
            return merge.merge(ctx, effect)
        case fx.Undo():
            return undo.undo(ctx, effect)
        case fx.Land():
            return land.land(ctx, effect)
        case fx.Push():
            return push.push(ctx, effect)
        case fx.Archive():
            return archive(ctx)
        case _:
            assert_never(effect)
