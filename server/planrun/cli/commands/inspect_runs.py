"""The commands that look at runs. None of them starts or stops work."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from planrun import service
from planrun.cli.arguments import AsJson, PlanName, flag, the_run
from planrun.service import RunHandle, RunView, one_line, plain, spend, visible

app = typer.Typer()

TaskName = Annotated[str | None, typer.Argument(metavar="TASK", help="A task's id.")]
_BY_NEED = ("attention", "failed", "paused", "working", "idle", "done")


@app.command()
def status(
    plan: PlanName = None,
    everything: bool = flag("--all", "Also runs that ended over a day ago."),
    as_json: AsJson = False,
) -> None:
    """List runs, those that need you first, each with what to type next."""
    cwd = Path.cwd()
    handles = service.recent_runs(plan, cwd, everything=everything)
    for handle in handles:
        service.notice_arrival(handle)
    views = [(service.view_of if as_json else service.current_view)(handle) for handle in handles]
    if as_json:
        runs = [service.run_json(view, handles[0].repository.root, cwd) for view in views]
        lines = [json.dumps({"runs": runs}, indent=2)]
    else:
        views.sort(key=lambda view: (not view.actions, _BY_NEED.index(view.tone)))
        lines = [line for view in views for line in _status(view, cwd, all_tasks=plan is not None)]
    lines = lines or ["There is no recent run. Start one with `planrun run PLAN`."]
    sys.stdout.writelines(f"{line}\n" for line in lines)


def _status(view: RunView, cwd: Path, *, all_tasks: bool) -> Iterator[str]:
    plan = plain(service.short_path(view.plan, cwd))
    count = f"{view.accepted}/{view.total}"
    yield f"{plan}  {view.label}  {count}  (run {view.id})  {spend(view.spent)}".rstrip()
    for task in view.all_tasks:
        if all_tasks or (view.actions and task.state in ("running", "verifying")):
            detail = f": {one_line(task.detail)}" if task.detail else ""
            yield f"  {one_line(task.id)}  {task.title}  [{task.label}{detail}]"
    unexplained = [view.activity] if view.state in ("interrupted", "cancelling", "paused") else []
    sandbox = [str(view.sandbox)] if view.sandbox else []
    for line in (*unexplained, *view.needs, *map(str, view.comments), *view.remarks, *sandbox):
        yield f"  {line}".replace("\n", "\n    ")
    for action in (each for each in view.actions if each.option == "doubts"):
        yield f"  {action.title}: {plain(service.command_for(view, action, cwd))}"
    if view.actions:
        yield f"  Next: {plain(service.next_command(view, cwd))}"


@app.command()
def log(plan: PlanName = None, task: TaskName = None, as_json: AsJson = False) -> None:
    """Show what a run did, or one task with all its output."""
    handle, key = _asked_for(plan, task)
    if as_json:
        typer.echo(json.dumps(service.log_json(handle, key), indent=2))
    else:
        typer.echo(service.log_text(handle, key), nl=False)


@app.command()
def diff(plan: PlanName = None, task: TaskName = None) -> None:
    """Show a run's accepted changes, or one task's, accepted or not."""
    text = service.diff_text(*_asked_for(plan, task))
    typer.echo(visible(text) if sys.stdout.isatty() else text, nl=False, color=True)


@app.command()
def report(
    plan: PlanName = None,
    doubts: bool = flag("--doubts", "Only what holds the landing, each with its test and diff."),
) -> None:
    """Print a run's report, as Markdown for a pull request."""
    handle = the_run(plan)
    if doubts:
        typer.echo(service.doubts_text(handle) or "The run has no open doubt.\n", nl=False)
    else:
        typer.echo(service.report_markdown(handle), nl=False)


def _asked_for(plan: str | None, task: str | None) -> tuple[RunHandle, str | None]:
    handle = the_run(plan)
    if task is None:
        return handle, None
    key = service.task_key(handle, task, look_again=False)
    return (handle, key) if plan == handle.id else service.work_of(handle, key)
