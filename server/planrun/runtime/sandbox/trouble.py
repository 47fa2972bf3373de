"""Finds out whether a command failed because of the sandbox, and says so."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from planrun.advice import Advice
from planrun.engine.messages.kept import Kept, LeftOut
from planrun.engine.messages.phases import Stage
from planrun.engine.messages.values import CheckResult, Grant
from planrun.runners.asides import without_asides
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.sandbox.mends import explain, grant_for, in_own_settings
from planrun.runtime.sandbox.refusals import checkouts_code_in, has_a_write_error, refusals_of
from planrun.store.journal import Journal
from planrun.workers.process.handle import Supervised, processes_in
from planrun.workers.process.terminal import drawn

_READ_BYTES = 1_000_000


def refusal_in(ctx: EffectContext, output: str) -> str:
    """What the sandbox refused the effect's last command, with the mend. Empty if nothing shows."""
    found = refusals_of(ctx, process, output) if (process := _last_confined(ctx)) else []
    return ctx.mask(explain(ctx, found)) if found else ""


def with_blame(
    ctx: EffectContext, failed: CheckResult, does_better: Callable[[], bool]
) -> CheckResult:
    """`failed`, marked if the sandbox is to blame. `does_better` runs it once more, unconfined.

    That is only done at the start, if its output names no refusal and no agent can have written
    what it runs.
    """
    if (process := _last_confined(ctx)) is None:
        return failed
    may_leave = ctx.settings.sandbox.mode != "required"
    way_out = (
        f' To run it outside, put `unconfined = ["{failed.confined_as}"]` {in_own_settings(ctx)}.'
    )
    output = process.tail("output.log", _READ_BYTES)
    if file := checkouts_code_in(ctx, process, without_asides(drawn(output))):
        # Outside the sandbox it would pass whatever the work is, so that is not offered.
        cause = (
            f"It tried to open {file}, which is in your checkout, and a check may use only the "
            "commit's files. Use a relative path, have `setup` install the project in the lane, "
            f"or {Advice.RUN_IN_PLACE}"
        )
        return replace(failed, cause=ctx.mask(cause))
    if found := refusals_of(ctx, process, without_asides(drawn(output))):
        grant = grant_for(found)
        cause = explain(ctx, found) + (way_out if may_leave and grant == Grant() else "")
        return replace(failed, cause=ctx.mask(cause), refused=grant)
    if failed.optional or ctx.run.stage is not Stage.BASELINE:
        return failed
    if may_leave and not _may_hold_agents_work(ctx):
        ctx.say(f"trying outside the sandbox: {failed.command}")
        ctx.tries_unconfined = True
        try:
            is_the_sandbox = does_better()
        finally:
            ctx.tries_unconfined = False
        if not is_the_sandbox:
            return failed
        # What seemed to be said in passing did matter, then.
        found = refusals_of(ctx, process, output)
        cause = f"It passes outside the sandbox. {explain(ctx, found) if found else ''}".rstrip()
        return replace(failed, cause=ctx.mask(cause + way_out), refused=grant_for(found))
    is_unexplained = not failed.cause and set(failed.failures) <= {failed.command}
    if is_unexplained or has_a_write_error(process, without_asides(output)):
        hint = "If it passes in your checkout, the sandbox may be why."
        return replace(
            failed, cause=f"{failed.cause} {hint}{way_out if may_leave else ''}".lstrip()
        )
    return failed


def report_refusals(ctx: EffectContext, agent: Supervised) -> None:
    """Has the run tell the user what the sandbox refused an agent, even if its work goes on."""
    said = agent.tail("transcript.log" if agent.is_relayed else "output.log", _READ_BYTES)
    # A read-only role's tools try to leave their caches in the lane.
    found = (r for r in refusals_of(ctx, agent, said) if not r.path.is_relative_to(agent.cwd))
    if files := tuple(LeftOut(ctx.mask(str(each.path)), each.access) for each in found):
        ctx.name_kept(Kept("refused", "", files))


def _last_confined(ctx: EffectContext) -> Supervised | None:
    return next((last for last in processes_in(ctx.folder)[-1:] if last.confinement), None)


def _may_hold_agents_work(ctx: EffectContext) -> bool:
    """Commits say so in a clone, and the journal after a squash has dropped their trailers."""
    if ctx.git("log", "-1", "--format=%H", "--fixed-strings", "--grep=Planrun-Task:", "HEAD"):
        return True
    if not ctx.paths.journal.exists():
        return False
    with closing(Journal(ctx.paths.journal)) as journal:
        return any(journal.load(listed.id).agent_work for listed in journal.runs())
