"""Which working folder an effect uses."""

from planrun.engine.state.run import TaskRun
from planrun.repo.landing.fast_forward import require_branch
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.workdirs.base import Workdir
from planrun.runtime.workdirs.checkout import CheckoutWorkdir
from planrun.runtime.workdirs.lane import LaneWorkdir


def for_task(ctx: EffectContext, task: TaskRun) -> Workdir:
    """Where the task's worker runs."""
    return CheckoutWorkdir(ctx) if ctx.run.in_checkout(task) else LaneWorkdir(ctx)


def for_checks(ctx: EffectContext, commit: str, task: TaskRun | None = None) -> Workdir:
    """Where hooks and the plan's checks run: on `commit`, with the work of `task` on top.

    An in-place run uses the checkout, unless that holds something other than what is checked.
    """
    if task and ctx.run.in_checkout(task):
        require_branch(ctx.checkout, ctx.run.origin.base_branch)
    worked_in_a_lane = task is not None and task.work and not ctx.run.in_checkout(task)
    may_be_there = ctx.run.origin.in_place and not worked_in_a_lane
    if may_be_there and ((task and task.work) or CheckoutWorkdir(ctx).shows(commit)):
        return CheckoutWorkdir(ctx)
    return LaneWorkdir(ctx)


def showing(ctx: EffectContext, commit: str) -> Workdir:
    """A folder with the project's files, to look at. No setup is run there."""
    if ctx.run.origin.in_place:
        return CheckoutWorkdir(ctx)
    lane = LaneWorkdir(ctx)
    lane.files.show(commit)
    return lane
