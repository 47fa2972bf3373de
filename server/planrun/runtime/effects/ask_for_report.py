"""Asks a worker that ended without a report to give one. No change of its counts now."""

from planrun.engine.messages import effects as fx
from planrun.runtime.agents import turn
from planrun.runtime.agents.selection import agent_for
from planrun.runtime.checkout_paths import point_at_lane
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.workdirs.lane import LaneWorkdir
from planrun.workers.agents.prompts import report_prompt


def ask_for_report(ctx: EffectContext, effect: fx.AskForReport) -> fx.Outcome:
    run, task = ctx.run, ctx.run.tasks[effect.task]
    running = ctx.take_over("report")
    lane = LaneWorkdir(ctx)
    if running is None:
        lane.files.show(effect.commit)
    own, override = None if task.tests else task.spec, run.effects[ctx.effect_id].override
    agent = agent_for(ctx.settings, task.role, own, task.spec, override)
    prompt = report_prompt(run, task)
    prompt = prompt._replace(rest=point_at_lane(prompt.rest, run.origin, lane.path, shell=False))
    ending = turn.take(lane, agent, prompt, "report", running)
    # With no sandbox it may have written all the same.
    lane.files.save_changes("found", effect.commit)
    lane.files.lane.may_hold_work = False
    lane.files.show(effect.commit)
    if ending.status == "stopped":
        return fx.Stopped()
    if ending.block:
        return fx.Blocked(ending.block)
    if ending.bad_report:
        return fx.Refused(ending.reason)
    # An agent that knows nothing of reports may try its work again here, and fail for that alone.
    return fx.Reviewed(None if ending.report is None or ending.report.missing else ending.report)
