"""Gathers what a worker is told, by its role and the kind of run."""

from planrun.engine.run_kinds import kind_of
from planrun.engine.state.run import TaskRun
from planrun.repo import history
from planrun.runtime.effects import team_plan
from planrun.runtime.plan_file.read import spec_documents
from planrun.runtime.workdirs.base import Workdir
from planrun.workers.agents import prompts


def prompt_for(workdir: Workdir, task: TaskRun) -> str:
    ctx, run = workdir.ctx, workdir.ctx.run
    role_text = ctx.settings.role(task.role).prompt
    prompt_kind = kind_of(run).prompt_kind(task)
    if prompt_kind == "turn":
        return prompts.turn_prompt(run, task, role_text)
    if prompt_kind == "planning":
        facts = team_plan.take_stock(ctx, task)
        return prompts.planning_prompt(run, task, role_text, *facts)
    if task.role == "reviewer":
        base, commit = run.origin.review_from or run.base, workdir.git("rev-parse", "HEAD")
        diff = history.patch(ctx.git, base, commit, without=run.origin.plan)
        return prompts.reviewing_task_prompt(
            run, task, role_text, {"commit": commit, "base": base, "diff": diff}
        )
    return prompts.task_prompt(run, task, role_text, spec_documents(workdir.path, run.origin.plan))
