"""Runs the plan's checks on the run's head, at the start or at the finish."""

from dataclasses import replace

from planrun.engine.messages import effects as fx
from planrun.engine.messages.phases import Stage
from planrun.engine.rules import old_failures, proof
from planrun.engine.rules.doubts import sent_back
from planrun.engine.rules.verdicts import red_on_purpose
from planrun.engine.scheduling.finish import stated_checks_due
from planrun.runtime.checks.judge import run_stated_check
from planrun.runtime.checks.plan_checks import PlanChecks, settled
from planrun.runtime.checks.records import Record, Records
from planrun.runtime.effect_context import EffectContext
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
    # After a flake, a pass that is remembered may have been luck.
    known = {} if run.flaky else {c: settled(ctx, c, commit) for c in run.checks}
    since, examines = group_base(run), proof.is_sought(run, None, with_group=True)
    due = stated_checks_due(run)
    has_more = due or examines or proof.rewriters(run) or sent_back(run)
    if not has_more and all(map(known.get, run.checks)):
        return fx.Checked(tuple(record.result for record in known.values() if record))
    workdir = choose.for_checks(ctx, commit)
    if failed := workdir.prepare(commit, keep_outputs=False):
        return fx.Checked((failed,))
    checks, at_start = PlanChecks(workdir), run.stage is Stage.BASELINE
    skipped = () if at_start else checks.unaffected(run.snapshot, commit)
    records = [known.get(c) or checks.run(c, commit) for c in run.checks if c not in skipped]
    records = [unless_lost(workdir, each, since, commit) if since else each for each in records]
    results = tuple(record.result for record in records)
    if at_start:
        return fx.Checked((*workdir.failed_setup, *results))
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


def _run_stated(workdir: Workdir, command: str, commit: str) -> Record:
    """A pass on the same code stands, as when it was the last task's own check."""
    known = None if workdir.ctx.run.flaky else Records(workdir.ctx, command).at(commit)
    if known and known.settles_it and known.result.status == "passed":
        return replace(known, result=replace(known.result, source="task", optional=False))
    return run_stated_check(workdir, command, commit)
