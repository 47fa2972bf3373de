"""Runs the plan's checks on the run's head, at the start or at the finish."""

from dataclasses import replace

from planrun.engine.messages import effects as fx
from planrun.engine.messages.phases import Stage
from planrun.engine.rules import old_failures, proof
from planrun.engine.rules.doubts import sent_back
from planrun.engine.rules.verdicts import red_on_purpose
from planrun.engine.scheduling.finish import stated_checks_due
from planrun.runtime.checks import recent_passes
from planrun.runtime.checks.judge import run_stated_check
from planrun.runtime.checks.plan_checks import PlanChecks, settled
from planrun.runtime.checks.records import Record, Records
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.notices import LaneReady
from planrun.runtime.proof.examine import (
    across_tasks,
    answered_doubts,
    examine,
    group_base,
    of_the_whole_run,
)
from planrun.runtime.proof.lost_tests import unless_lost
from planrun.runtime.workdirs import choose
from planrun.runtime.workdirs.base import Workdir


def check_head(ctx: EffectContext, effect: fx.CheckHead) -> fx.Checked:
    run, commit = ctx.run, effect.commit
    trusted = run.checks if run.trusts_earlier_passes else ()
    known = {command: record for command in trusted if (record := settled(ctx, command, commit))}
    for record in known.values():
        recent_passes.remember(ctx, commit, record)
    if run.stage is Stage.BASELINE:
        return _at_the_start(ctx, commit, known)
    since, examines = group_base(run), proof.is_sought(run, None, with_group=True)
    due = stated_checks_due(run)
    has_more = due or examines or proof.rewriters(run) or sent_back(run)
    if not has_more and all(map(known.get, run.checks)):
        return fx.Checked(tuple(record.result for record in known.values()))
    workdir = choose.for_checks(ctx, commit)
    if failed := workdir.prepare(commit, keep_outputs=False):
        return fx.Checked((failed,))
    checks = PlanChecks(workdir)
    skipped = checks.unaffected(run.snapshot, commit)
    checks.carry_over(skipped, run.snapshot, commit)
    records = [known.get(c) or _run(ctx, checks, c, commit) for c in run.checks if c not in skipped]
    records = [unless_lost(workdir, each, since, commit) if since else each for each in records]
    results = tuple(record.result for record in records)
    # Red checks may land too, after a test-first task, so even then the old tests are run.
    can_land = all(r.status == "empty" or old_failures.passes(run, r) for r in results)
    if not (can_land or red_on_purpose(run) or run.tolerated):
        return fx.Checked(results)
    of_group = examine(workdir, commit, commit, records, complete=True) if examines else None
    doubts = across_tasks(workdir, commit, records)
    stated = [_run_stated(workdir, command, commit) for command in due]
    found = of_the_whole_run(workdir, commit, stated)
    lifted = answered_doubts(workdir, commit, records) if sent_back(run) else ()
    return fx.Checked(results, of_group, doubts, tuple(s.result for s in stated), found, lifted)


def _at_the_start(ctx: EffectContext, commit: str, known: dict[str, Record]) -> fx.Checked:
    commands = ctx.run.checks
    found = {each: known.get(each) or recent_passes.borrow(ctx, each, commit) for each in commands}
    spared = tuple(each for each in commands if found[each] and each not in known)
    if all(found.values()):
        return fx.Checked(tuple(each.result for each in found.values() if each), spared=spared)
    workdir = choose.for_checks(ctx, commit)
    if failed := workdir.prepare(commit, keep_outputs=False):
        return fx.Checked((failed,))
    ctx.tell(LaneReady())
    checks = PlanChecks(workdir)
    results = [(found[each] or _run(ctx, checks, each, commit)).result for each in commands]
    return fx.Checked((*workdir.failed_setup, *results), spared=spared)


def _run(ctx: EffectContext, checks: PlanChecks, command: str, commit: str) -> Record:
    recent_passes.remember(ctx, commit, record := checks.run(command, commit))
    return record


def _run_stated(workdir: Workdir, command: str, commit: str) -> Record:
    """A pass on the same code stands, as when it was the last task's own check."""
    ctx = workdir.ctx
    known = Records(ctx, command).at(commit) if ctx.run.trusts_earlier_passes else None
    if known and known.settles_it and known.result.status == "passed":
        return replace(known, result=replace(known.result, source="task", optional=False))
    return run_stated_check(workdir, command, commit)
