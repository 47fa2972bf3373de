"""Work that starts from a sentence."""

from pathlib import Path
from typing import Annotated

import typer

from planrun import service
from planrun.cli.arguments import Agent, Approval, Detach, Model, Parallel, given
from planrun.cli.ui.follow import say_started, see_through
from planrun.cli.ui.prompts import at_terminal
from planrun.service import RunHandle

app = typer.Typer()

Text = Annotated[str, typer.Argument(metavar="TEXT", help="What you want, in your own words.")]


@app.command()
def goal(
    text: Text,
    check: Annotated[
        list[str] | None,
        typer.Option(metavar="CMD", help="Passes once the goal is reached. May repeat."),
    ] = None,
    agent: Agent = None,
    model: Model = None,
    approval: Approval = None,
    detach: Detach = False,
) -> None:
    """Have an agent work in this checkout, a commit a turn, until the checks pass."""
    flags = given(agent=agent, model=model, checks=check, approval=approval)
    options = service.RunOptions(flags=flags, interactive=at_terminal() and not detach)
    _go_on(service.start_goal(Path.cwd(), text, options), detach)


@app.command()
def team(
    text: Text,
    plan_only: Annotated[
        bool, typer.Option("--plan-only", help="Write the plan, and do not run it.")
    ] = False,
    revise: Annotated[
        Path | None,
        typer.Option(metavar="PLAN", help="Change this plan instead. You approve the diff."),
    ] = None,
    agent: Agent = None,
    model: Model = None,
    parallel: Parallel = None,
    approval: Approval = None,
    detach: Detach = False,
) -> None:
    """Have a product manager and a tech lead write a plan under docs/plans, then run it."""
    flags = given(agent=agent, model=model, parallel=parallel, approval=approval)
    options = service.RunOptions(flags=flags, interactive=at_terminal() and not detach)
    if revise:
        _go_on(service.start_revision(revise, text, options), detach)
    else:
        _go_on(service.start_team(Path.cwd(), text, options, then_run=not plan_only), detach)


def _go_on(handle: RunHandle, detach: bool) -> None:
    if not detach:
        raise see_through(handle, 0)
    say_started(handle)
