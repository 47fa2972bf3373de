"""Performs an effect. Whatever goes wrong, the engine gets an outcome."""

import traceback
from typing import assert_never

from planrun.engine import effects as fx
from planrun.engine.values import Block
from planrun.errors import PlanrunError
from planrun.repo.landing import OtherBranch
from planrun.runtime import (
    archiving,
    branch,
    checking,
    drafting,
    landing,
    preparing,
    reviewing,
    undoing,
    verifying,
    working,
)
from planrun.runtime.job import Frozen, Interrupted, Job, ProcessLost


def perform(job: Job) -> fx.Outcome:
    try:
        return _dispatch(job)
    except Interrupted:
        return fx.Stopped()
    except Frozen:
        return fx.Suspended()
    except ProcessLost as lost:
        return working.give_up(job, "Its supervisor died.", proven_gone=lost.proven_gone)
    except Exception as error:
        reason = _explain(job, error)
        if isinstance(job.effect, fx.Work) and working.may_have_run(job):
            return working.give_up(job, reason, proven_gone=working.has_exited(job))
        return fx.Blocked(Block("branch" if isinstance(error, OtherBranch) else "trouble", reason))


def _explain(job: Job, error: Exception) -> str:
    if isinstance(error, PlanrunError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error}. Mend that, then retry."
    traceback.print_exc()
    log = job.places.run(job.run.origin.id) / "controller.log"
    return f"planrun hit a bug: {error!r}. Retry, and please report it with {log}."


def _dispatch(job: Job) -> fx.Outcome:
    effect = job.effect
    if isinstance(effect, fx.Work):
        return working.work(job, effect)
    if isinstance(effect, fx.Review):
        return reviewing.review(job, effect)
    job.take_over()
    match effect:
        case fx.Prepare():
            return preparing.prepare(job, effect)
        case fx.CheckHead():
            return checking.check_head(job, effect)
        case fx.Verify():
            return verifying.verify(job, effect)
        case fx.Accept(key) if job.run.writes_the_plan(job.run.tasks[key]):
            return drafting.deliver(job, effect)
        case fx.HandOff():
            return drafting.hand_off(job)
        case fx.Accept():
            return branch.accept(job, effect)
        case fx.Record():
            return branch.record(job)
        case fx.Merge():
            return landing.merge(job)
        case fx.Undo():
            return undoing.undo(job, effect)
        case fx.Land():
            return landing.land(job, effect)
        case fx.Archive():
            return archiving.archive(job)
        case _:
            assert_never(effect)
