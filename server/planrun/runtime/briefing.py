"""Gathers what a worker is told, by its role and the kind of run."""

from planrun.engine.state import TaskRun
from planrun.repo import history
from planrun.runtime import drafting
from planrun.runtime.plan_file import spec_documents
from planrun.runtime.sites import Site
from planrun.workers import prompts


def prompt_for(site: Site, task: TaskRun) -> str:
    job, run = site.job, site.job.run
    role_text = job.settings.role(task.role).prompt
    if run.is_turn(task):
        return prompts.turn_prompt(run, task, role_text)
    if run.origin.writing and task.role in ("pm", "techlead"):
        facts = drafting.take_stock(job, task)
        return prompts.planning_prompt(run, task, role_text, *facts)
    if task.role == "reviewer":
        base, commit = run.origin.review_from or run.base, site.git("rev-parse", "HEAD")
        diff = history.patch(job.git, base, commit, without=run.origin.plan)
        return prompts.reviewing_task_prompt(
            run, task, role_text, {"commit": commit, "base": base, "diff": diff}
        )
    return prompts.task_prompt(run, task, role_text, spec_documents(site.path, run.origin.plan))
