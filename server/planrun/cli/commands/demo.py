"""A first run, for real, with no agent and no key."""

from pathlib import Path
from typing import Annotated

import typer

from planrun.cli.ui.follow import conclude, follow
from planrun.cli.ui.prompts import at_terminal
from planrun.service.runs import actions, start
from planrun.service.setup import demo as scratch


def demo(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="DIR", help="A new or empty folder.", show_default=False),
    ] = None,
    run: Annotated[bool, typer.Option(help="Run the plan, or only make the repository.")] = True,
) -> None:
    """Run an example plan in a scratch repository."""
    plan = scratch.create(folder)
    typer.echo(f"The example plan is {plan}\n")
    handle = start.run_plan(plan, start.Options()) if run else None
    if handle is None:
        return
    view = follow(handle, 0)
    while not at_terminal() and view.prompts and view.prompts[0].actions[0].verb == "approve":
        typer.echo("There is no terminal to ask at, so the demo approves this gate itself.")
        seen = handle.seq
        actions.carry_out(handle, view.prompts[0].actions[0])
        view = follow(handle, seen)
    ending = conclude(handle, view)
    if view.landed:
        typer.echo(f"\nThe commits on main:\n{scratch.landed_commits(plan)}")
    raise ending
