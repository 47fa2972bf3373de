"""Has the reviewer read a commit."""

from planrun.engine import effects as fx
from planrun.repo import history, trees
from planrun.runtime import agent_turn
from planrun.runtime.casting import reviewer_for
from planrun.runtime.job import Job
from planrun.runtime.lane_site import LaneSite
from planrun.runtime.provisioning import set_up
from planrun.workers.prompts import review_prompt

_REVIEWER = "reviewer"


def review(job: Job, effect: fx.Review) -> fx.Outcome:
    run, task, commit = job.run, job.task, effect.commit
    running = job.take_over(_REVIEWER)
    lane = LaneSite(job)
    if running is None:
        lane.show(commit)
        if not run.origin.in_place:
            set_up(lane, commit)
    base = job.git("rev-parse", f"{commit}^") if task else run.origin.review_from or run.base
    changed = task is None or (task.candidate is not None and bool(task.candidate.digest))
    diff = history.patch(job.git, base, commit, without=run.origin.plan) if changed else ""
    facts, name = {"commit": commit, "base": base, "diff": diff}, effect.reviewer
    refused = task.refused_reviews if task else run.review_by(name).refused
    prompt = review_prompt(run, task, job.settings.reviewer(name).prompt, facts, refused)
    fallback = next((other.spec for other in run.tasks.values() if other.spec.agent), None)
    place, cast = run.review_by(name).stand_in, run.ops[job.op].cast
    agent = reviewer_for(job.settings, name, place, fallback, cast)
    ending = agent_turn.take(lane, agent, prompt, _REVIEWER, running)

    edits = trees.changes(job.git, commit, lane.contents(commit).tree)
    lane.show(commit)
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
