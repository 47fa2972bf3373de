"""The commands that look at runs. None of them starts or stops work."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from planrun.cli.arguments import AsJson, PlanName, TaskName, the_run
from planrun.service import records, steering, targets, watching
from planrun.service.report import markdown
from planrun.service.repository import Repository, RunHandle
from planrun.service.run_views import next_command, run_json
from planrun.service.text import one_line, plain, spend
from planrun.service.views import RunView

_BY_NEED = ("attention", "failed", "paused", "working", "done")


def status(
    plan: PlanName = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Also runs that ended over a day ago.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """List runs, those that need you first, each with what to type next."""
    cwd = Path.cwd()
    path = targets.find_plan(plan, cwd) if plan else None
    if path and not path.exists():
        the_run(plan)
    repository = Repository.at(path or cwd)
    by_id = any(listed.id == plan for listed in repository.listed())
    views = watching.recent_views(repository, everything=everything or by_id, plan=path)
    views = [view for view in views if not by_id or view.id == plan]
    if as_json:
        runs = [run_json(view, repository.checkout.root, cwd) for view in views]
        typer.echo(json.dumps({"runs": runs}, indent=2))
        return
    if not views:
        typer.echo("There is no recent run. Start one with `planrun run PLAN`.")
    for view in sorted(views, key=lambda view: (not view.actions, _BY_NEED.index(view.tone))):
        _print_run(view, cwd, all_tasks=plan is not None)


def _print_run(view: RunView, cwd: Path, *, all_tasks: bool) -> None:
    plan = plain(targets.shown(view.plan, cwd))
    count = f"{view.accepted}/{view.total}"
    typer.echo(f"{plan}  {view.label}  {count}  (run {view.id})  {spend(view.spent)}".rstrip())
    for task in (*view.tasks, *view.fixes):
        if all_tasks or (view.actions and task.state in ("running", "verifying")):
            detail = f": {one_line(task.detail)}" if task.detail else ""
            typer.echo(f"  {one_line(task.id)}  {task.title}  [{task.label}{detail}]")
    unexplained = [view.activity] if view.state in ("interrupted", "cancelling", "paused") else []
    for line in (*unexplained, *(prompt.message for prompt in view.prompts), *view.remarks):
        typer.echo(f"  {line}")
    if view.actions:
        typer.echo(f"  Next: {plain(next_command(view, cwd))}")


def log(plan: PlanName = None, task: TaskName = None, as_json: AsJson = False) -> None:
    """Show what a run did, or one task with all its output."""
    handle = the_run(plan)
    key = _key(handle, task)
    if as_json:
        typer.echo(json.dumps(records.log_json(handle, key), indent=2))
    else:
        typer.echo(records.log_text(handle, key), nl=False)


def diff(plan: PlanName = None, task: TaskName = None) -> None:
    """Show a run's accepted changes, or one task's, accepted or not."""
    handle = the_run(plan)
    text = records.diff_text(handle, _key(handle, task))
    typer.echo(plain(text) if sys.stdout.isatty() else text, nl=False, color=True)


def report(plan: PlanName = None) -> None:
    """Print a run's report, as Markdown for a pull request."""
    typer.echo(markdown(the_run(plan)), nl=False)


def _key(handle: RunHandle, task: str | None) -> str | None:
    return None if task is None else steering.task_key(handle, task, look_again=False)


COMMANDS = (status, log, diff, report)
