"""What `status` prints."""

import json
import sys
from pathlib import Path

from planrun.service.plans import lookup
from planrun.service.repository import Repository
from planrun.service.runs import watch
from planrun.service.text import one_line, plain, spend
from planrun.service.view_types import RunView
from planrun.service.views.run import next_command, run_json

_BY_NEED = ("attention", "failed", "paused", "working", "done")


def list_runs(plan: str | None, *, everything: bool, as_json: bool) -> None:
    cwd = Path.cwd()
    path = lookup.find_plan(plan, cwd) if plan else None
    repository = Repository.at(path or cwd)
    by_id = plan is not None and any(listed.id == plan for listed in repository.listed())
    views = watch.recent_views(repository, everything=everything or by_id, plan=path)
    views = [view for view in views if not by_id or view.id == plan]
    if as_json:
        runs = [run_json(view, repository.checkout.root, cwd) for view in views]
        _say(json.dumps({"runs": runs}, indent=2))
        return
    if not views:
        _say("There is no recent run. Start one with `planrun run PLAN`.")
    for view in sorted(views, key=lambda view: (not view.actions, _BY_NEED.index(view.tone))):
        _print_run(view, cwd, all_tasks=plan is not None)


def _print_run(view: RunView, cwd: Path, *, all_tasks: bool) -> None:
    plan = plain(lookup.shown(view.plan, cwd))
    count = f"{view.accepted}/{view.total}"
    _say(f"{plan}  {view.label}  {count}  (run {view.id})  {spend(view.spent)}".rstrip())
    for task in (*view.tasks, *view.fixes):
        if all_tasks or (view.actions and task.state in ("running", "verifying")):
            detail = f": {one_line(task.detail)}" if task.detail else ""
            _say(f"  {one_line(task.id)}  {task.title}  [{task.label}{detail}]")
    unexplained = [view.activity] if view.state in ("interrupted", "cancelling", "paused") else []
    for line in (*unexplained, *(prompt.message for prompt in view.prompts), *view.remarks):
        _say(f"  {line}")
    if view.actions:
        _say(f"  Next: {plain(next_command(view, cwd))}")


def _say(line: str) -> None:
    sys.stdout.write(f"{line}\n")
