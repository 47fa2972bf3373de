"""What `status` prints."""

import json
import sys
from pathlib import Path

from planrun import service
from planrun.service import RunView, one_line, plain, spend

_BY_NEED = ("attention", "failed", "paused", "working", "done")


def list_runs(plan: str | None, *, everything: bool, as_json: bool) -> None:
    cwd = Path.cwd()
    handles = service.recent_runs(plan, cwd, everything=everything)
    views = [service.view_of(handle) for handle in handles]
    if as_json:
        runs = [service.run_json(view, handles[0].repository.root, cwd) for view in views]
        _say(json.dumps({"runs": runs}, indent=2))
        return
    if not views:
        _say("There is no recent run. Start one with `planrun run PLAN`.")
    for view in sorted(views, key=lambda view: (not view.actions, _BY_NEED.index(view.tone))):
        _print_run(view, cwd, all_tasks=plan is not None)


def _print_run(view: RunView, cwd: Path, *, all_tasks: bool) -> None:
    plan = plain(service.short_path(view.plan, cwd))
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
        _say(f"  Next: {plain(service.next_command(view, cwd))}")


def _say(line: str) -> None:
    sys.stdout.write(f"{line}\n")
