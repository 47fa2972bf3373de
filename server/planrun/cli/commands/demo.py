"""A first run, for real, with no agent and no key."""

from pathlib import Path
from typing import Annotated

import typer

from planrun import service
from planrun.cli.ui.follow import conclude, follow
from planrun.cli.ui.prompts import at_terminal

app = typer.Typer()


@app.command()
def demo(
    folder: Annotated[
        Path | None,
        typer.Argument(metavar="DIR", help="A new or empty folder.", show_default=False),
    ] = None,
    run: Annotated[bool, typer.Option(help="Run the plan, or only make the repository.")] = True,
) -> None:
    """Run an example plan in a scratch repository."""
    plan = service.create_demo(folder)
    typer.echo(f"The example plan is {plan}\n")
    handle = service.run_plan(plan, service.RunOptions()) if run else None
    if handle is None:
        return
    view = follow(handle, 0)
    while not at_terminal() and view.prompts and view.prompts[0].actions[0].verb == "approve":
        typer.echo("There is no terminal to ask at, so the demo approves this gate itself.")
        seen = handle.seq
        service.carry_out(handle, view.prompts[0].actions[0])
        view = follow(handle, seen)
    ending = conclude(handle, view)
    if view.landed:
        typer.echo(f"\nThe commits on main:\n{service.demo_commits(plan)}")
    raise ending
