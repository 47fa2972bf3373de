"""Tells a run of an edit to its plan, when it has no controller to notice one."""

from pathlib import Path

from planrun.engine.commands.plan_edits import new_tasks
from planrun.engine.messages.requests import Look
from planrun.engine.state.plan_marks import marked
from planrun.runtime.plan_file.read import read_text
from planrun.service.plans.lint import read_plan
from planrun.service.plans.lookup import unfinished_run
from planrun.service.plans.reading import as_run_by
from planrun.service.runs.arrival import notice_arrival
from planrun.service.runs.send import send
from planrun.store.paths import owner_id


def plan_was_saved(path: Path) -> None:
    handle = unfinished_run(path)
    if not handle or handle.controller_pid or handle.state.origin.owner != owner_id():
        return
    # A task that is added after a merge belongs to the next run.
    notice_arrival(handle)
    run = handle.state
    waiting = run.rest in ("waiting", "paused", "failed")
    if run.ended or not (waiting or run.completed):
        return
    is_edited = marked(run, read_text(path)[0]) != marked(run, run.user_text)
    if is_edited and (waiting or new_tasks(run, as_run_by(handle, read_plan(path)))):
        send(handle, Look())
