"""The commands that look at runs. None of them starts or stops work."""

import json
import sys
from typing import Annotated

import typer

from planrun import service
from planrun.cli.arguments import AsJson, PlanName, TaskName, the_run
from planrun.cli.ui.status import list_runs
from planrun.service import RunHandle, plain

app = typer.Typer()


@app.command()
def status(
    plan: PlanName = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Also runs that ended over a day ago.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """List runs, those that need you first, each with what to type next."""
    list_runs(plan, everything=everything, as_json=as_json)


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
    typer.echo(plain(text) if sys.stdout.isatty() else text, nl=False, color=True)


@app.command()
def report(plan: PlanName = None) -> None:
    """Print a run's report, as Markdown for a pull request."""
    typer.echo(service.report_markdown(the_run(plan)), nl=False)


def _asked_for(plan: str | None, task: str | None) -> tuple[RunHandle, str | None]:
    handle = the_run(plan)
    if task is None:
        return handle, None
    key = service.task_key(handle, task, look_again=False)
    return (handle, key) if plan == handle.id else service.work_of(handle, key)
