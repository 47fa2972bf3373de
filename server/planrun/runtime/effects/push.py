"""Push: publishes the run's branch, and has a pull request show it."""

import os
import shlex
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from planrun.engine.messages import effects as fx
from planrun.engine.state.run import Run
from planrun.errors import PlanrunError
from planrun.repo import history, remotes
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.joining import join, users_commits
from planrun.runtime.joining.arrival import arrival
from planrun.runtime.joining.users_commits import HoldsASecret
from planrun.runtime.opened.save import name_late_changes
from planrun.runtime.selection.leaks import Leaks
from planrun.workers import forges
from planrun.workers.process.handle import Command
from planrun.workers.process.supervisor import KEPT_MESSAGE_BYTES

_TIMEOUT_S = 120


def push(ctx: EffectContext, effect: fx.Push) -> fx.Outcome:
    try:
        return _push(ctx, effect.commit)
    except HoldsASecret:
        raise
    except PlanrunError as error:
        raise PlanrunError(f"The run is not pushed. {error}\nMend that, then land it.") from None


def _push(ctx: EffectContext, commit: str) -> fx.Outcome:
    run, git, branch = ctx.run, ctx.git, ctx.run.origin.branch
    if users_commits.waiting(ctx):
        return fx.BaseMoved()
    if found := arrival(run, commit, join.users_tip(ctx)):
        return fx.Landed(landed_as=None if found == commit else found)
    where = remotes.remotes_for(ctx.checkout.root, run.origin.base_branch)
    ctx.say(f"pushing to {where.push}")
    upstream = remotes.fetch(git, where.base, where.base_branch, f"{ctx.refs}/{join.UPSTREAM}")
    if upstream is None:
        raise PlanrunError(f"{where.base} has no branch {where.base_branch} to merge it into.")
    if arrival(run, commit, upstream):
        return fx.MergedUpstream()
    pushed = remotes.fetch(git, where.push, branch, f"{ctx.refs}/{join.PUSHED_BRANCH}")
    if join.join(ctx, fx.Merge(to_land=True)) != fx.HeadAt(commit):
        return fx.BaseMoved()
    if pushed != commit:
        _require_no_secret(ctx, commit, upstream, pushed, where.push)
        remotes.push(git, where.push, commit, branch)
    name_late_changes(ctx)
    request = forges.PullRequest(
        branch=branch,
        base=where.base_branch,
        title=ctx.mask(run.title),
        body=_report(ctx),
        push_url=remotes.url_of(git, where.push),
        base_url=remotes.url_of(git, where.base),
        url=run.push.url if run.push else "",
        may_follow=_may_follow(run, commit),
    )
    published = forges.publish(request, partial(_call, ctx), os.environ.get("PATH", ""))
    return fx.Pushed(where.push, published.url, published.problem)


def _may_follow(run: Run, commit: str) -> tuple[str, ...]:
    """New work needs a request though the last was merged. A closed one needs the user's word."""
    if run.push and run.push.problem and run.land_asked:
        return ("merged", "closed")
    return ("merged",) if run.push and run.push.commit != commit else ()


def _require_no_secret(
    ctx: EffectContext, commit: str, upstream: str, pushed: str | None, remote: str
) -> None:
    """A task's commit has been screened. The user's own, which go along with it, have not."""
    not_the_runs = ("--invert-grep", "--fixed-strings", f"--grep=Planrun-Run: {ctx.run.origin.id}")
    only = ("--no-merges", *not_the_runs, f"^{pushed or upstream}")
    written = history.written_between(ctx.git, upstream, commit, *only)
    if leak := Leaks(ctx, ctx.git, upstream).in_commits(written):
        push = shlex.join(("git", "push", remote, ctx.run.origin.branch))
        raise HoldsASecret(
            f"The run is not pushed, since commits of yours that would go with it hold {leak}. "
            f"Take that out of your history, or if it may be published: `{push}`. Then land it."
        )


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
