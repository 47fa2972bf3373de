"""Push: publishes the run's branch, and has a pull request show it."""

import os
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from planrun.engine.messages import effects as fx
from planrun.errors import PlanrunError
from planrun.repo import remotes
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.joining import join
from planrun.workers import forges
from planrun.workers.process.handle import Command
from planrun.workers.process.supervisor import KEPT_MESSAGE_BYTES

_TIMEOUT_S = 120


def push(ctx: EffectContext, effect: fx.Push) -> fx.Outcome:
    try:
        return _push(ctx, effect.commit)
    except PlanrunError as error:
        raise PlanrunError(f"The run is not pushed. {error}\nMend that, then land it.") from None


def _push(ctx: EffectContext, commit: str) -> fx.Outcome:
    run, git, branch = ctx.run, ctx.git, ctx.run.origin.branch
    if found := join.arrival(ctx, commit, join.users_tip(ctx)):
        return fx.Landed(landed_as=None if found == commit else found)
    where = remotes.remotes_for(ctx.checkout.root, run.origin.base_branch)
    ctx.say(f"pushing to {where.push}")
    upstream = remotes.fetch(git, where.base, where.base_branch, f"{ctx.refs}/{join.UPSTREAM}")
    if upstream is None:
        raise PlanrunError(f"{where.base} has no branch {where.base_branch} to merge it into.")
    if join.arrival(ctx, commit, upstream):
        return fx.MergedUpstream()
    pushed = remotes.fetch(git, where.push, branch, f"{ctx.refs}/{join.PUSHED_BRANCH}")
    if join.join(ctx, fx.Merge(to_land=True)) != fx.HeadAt(commit):
        return fx.BaseMoved()
    if pushed != commit:
        remotes.push(git, where.push, commit, branch)
    request = forges.PullRequest(
        branch=branch,
        base=where.base_branch,
        title=ctx.mask(run.title),
        body=_report(ctx),
        push_url=remotes.url_of(git, where.push),
        base_url=remotes.url_of(git, where.base),
        url=run.push.url if run.push else "",
    )
    published = forges.publish(request, partial(_call, ctx), os.environ.get("PATH", ""))
    return fx.Pushed(where.push, published.url, published.problem)


def _report(ctx: EffectContext) -> str:
    """The report is worded by the service, which the runtime does not import."""
    name = ctx.run.origin.id
    ok, said = _call(ctx, (sys.executable, "-P", "-m", "planrun", "report", name), "")
    return said if ok else f"The report of run {name} could not be made."


def _call(ctx: EffectContext, argv: Sequence[str], stdin: str) -> tuple[bool, str]:
    """The user's own programs, with their keys. They run none of the run's code."""
    env = {**os.environ, **forges.ENVIRONMENT}
    command = Command(argv, Path(ctx.run.origin.home), env, _TIMEOUT_S, input=stdin)
    process = ctx.launch("forge", command)
    if (ended := ctx.wait_for(process)).ok:
        return True, process.tail("message", KEPT_MESSAGE_BYTES)
    return False, process.output or f"It {ended}."
