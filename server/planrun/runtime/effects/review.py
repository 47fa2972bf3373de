"""Has the reviewer read a commit."""

from planrun.engine.messages import effects as fx
from planrun.repo import history, trees
from planrun.runtime.agents import turn
from planrun.runtime.agents.prompt_facts import facts_for
from planrun.runtime.agents.selection import reviewer_for
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.workdirs.lane import LaneWorkdir
from planrun.workers.agents.prompts import review_prompt


def review(ctx: EffectContext, effect: fx.Review) -> fx.Outcome:
    run, task, commit = ctx.run, ctx.task, effect.commit
    running = ctx.take_over("reviewer")
    lane = LaneWorkdir(ctx)
    if running is None and run.origin.in_place:
        lane.files.show(commit)
    elif running is None:
        lane.prepare(commit)
    base = ctx.git("rev-parse", f"{commit}^") if task else run.origin.review_from or run.since
    changed = task is None or (task.candidate is not None and bool(task.candidate.digest))
    diff = history.patch(ctx.git, base, commit, without=[run.origin.plan]) if changed else ""
    subject, name = {"commit": commit, "base": base, "diff": diff}, effect.reviewer
    refused = task.refused_reviews if task else run.review_by(name).refused
    role_text = ctx.settings.reviewer(name).prompt
    prompt = review_prompt(run, task, role_text, subject, refused, facts_for(lane))
    fallback = next((other.spec for other in run.tasks.values() if other.spec.agent), None)
    place, override = run.review_by(name).fallback_index, run.effects[ctx.effect_id].override
    agent = reviewer_for(ctx.settings, name, place, fallback, override)
    ending = turn.take(lane, agent, prompt, "reviewer", running)

    edits = trees.changes(ctx.git, commit, lane.snapshot(commit).tree)
    lane.files.show(commit)
    if ending.status == "stopped":
        return fx.Stopped()
    if ending.block:
        return fx.Blocked(ending.block)
    if edits:
        return fx.Reviewed(None, f"It changed {edits[0].path}, and a reviewer may change nothing.")
    if ending.status == "failed":
        return fx.Reviewed(None, f"{ending.reason} {ending.detail[-500:]}".strip())
    if ending.report is None or ending.report.commit is None:
        return fx.Reviewed(None, "It gave no `planrun-report` block that names the commit.")
    return fx.Reviewed(ending.report)
