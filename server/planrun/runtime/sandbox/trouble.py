"""Finds out whether a command failed because of the sandbox, and says so."""

from collections.abc import Callable
from dataclasses import replace

from planrun.engine.messages.kept import Kept, LeftOut
from planrun.engine.messages.phases import Stage
from planrun.engine.messages.values import CheckResult, Grant
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.sandbox.refusals import explain, grant_for, in_own_settings, refusals_of
from planrun.workers.process.handle import Supervised, processes_in

_READ_BYTES = 1_000_000


def refusal_in(ctx: EffectContext, output: str) -> str:
    """What the sandbox refused the effect's last command, with the mend. Empty if nothing shows."""
    found = [r for last in processes_in(ctx.folder)[-1:] for r in refusals_of(ctx, last, output)]
    return ctx.mask(explain(ctx, found)) if found else ""


def at_the_start(
    ctx: EffectContext, failed: CheckResult, does_better: Callable[[], bool]
) -> CheckResult:
    """`failed`, marked if the sandbox is to blame. `does_better` runs it once more, unconfined.

    That is only done when the output names no refusal, and never on a failing test of an agent's.
    """
    last, run = processes_in(ctx.folder)[-1:], ctx.run
    if run.stage is not Stage.BASELINE or not (last and last[0].confinement):
        return failed
    what = "setup" if failed.source == "setup" else "checks"
    unconfined = f'`unconfined = ["{what}"]` {in_own_settings(ctx)}'
    may_leave = ctx.settings.sandbox.mode != "required"
    if found := refusals_of(ctx, last[0], failed.output):
        grant, cause = grant_for(found), explain(ctx, found)
        if may_leave and grant == Grant():
            cause += f" To run it outside, put {unconfined}."
        return replace(failed, cause=ctx.mask(cause), refused=grant)
    if not may_leave or failed.optional or run.origin.red_at_start:
        return failed
    ctx.tries_unconfined = True
    try:
        if not does_better():
            return failed
    finally:
        ctx.tries_unconfined = False
    cause = (
        "What fails in the sandbox passes outside it, and the output names no path. "
        f"To run it outside, put {unconfined}. If you know what it needs, grant that there instead."
    )
    return replace(failed, cause=cause, refused=Grant())


def report_refusals(ctx: EffectContext, agent: Supervised) -> None:
    """Has the run tell the user what the sandbox refused an agent, even if its work goes on."""
    said = agent.tail("transcript.log" if agent.is_relayed else "output.log", _READ_BYTES)
    found = refusals_of(ctx, agent, said)
    if files := tuple(LeftOut(ctx.mask(str(each.path)), each.access) for each in found):
        ctx.name_kept(Kept("refused", "", files))
