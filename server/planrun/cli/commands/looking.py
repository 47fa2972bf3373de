"""The commands that look at runs. None of them starts or stops work."""

import json
import sys
from typing import Annotated

import typer

from planrun.cli.arguments import AsJson, PlanName, TaskName, the_plan, the_run
from planrun.cli.listing import list_runs
from planrun.service import records, steering
from planrun.service.report import markdown
from planrun.service.repository import RunHandle
from planrun.service.text import plain


def status(
    plan: PlanName = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Also runs that ended over a day ago.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """List runs, those that need you first, each with what to type next."""
    if plan and not the_plan(plan).exists():
        the_run(plan)
    list_runs(plan, everything=everything, as_json=as_json)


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
