"""The commands that follow a run."""

from pathlib import Path
from typing import Annotated

import typer

from planrun import service
from planrun.cli.arguments import (
    Agent,
    Approval,
    Detach,
    Model,
    Parallel,
    PlanName,
    given,
    the_plan,
    the_run,
)
from planrun.cli.ui.follow import say_started, see_through
from planrun.cli.ui.prompts import at_terminal

app = typer.Typer()


@app.command()
def run(
    plan: PlanName = None,
    task: Annotated[
        str | None, typer.Option(metavar="ID", help="Only this task or group, and what it needs.")
    ] = None,
    agent: Agent = None,
    model: Model = None,
    check: Annotated[
        list[str] | None,
        typer.Option(metavar="CMD", help="Replaces the plan's checks. May repeat."),
    ] = None,
    parallel: Parallel = None,
    approval: Approval = None,
    allow_failing: Annotated[
        bool, typer.Option("--allow-failing", help="Go on though a check fails at the start.")
    ] = False,
    drop_check: Annotated[
        list[str] | None, typer.Option(metavar="CMD", help="Leave this check out. May repeat.")
    ] = None,
    include_changes: Annotated[
        bool, typer.Option("--include-changes", help="Commit your uncommitted changes first.")
    ] = False,
    in_place: Annotated[
        bool, typer.Option("--in-place", help="Work in this checkout, not in a lane.")
    ] = False,
    worktree: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Work in place in this other worktree.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would run, and change nothing.")
    ] = False,
    detach: Detach = False,
) -> None:
    """Start a plan's run, or continue it, and follow it."""
    if in_place and worktree:
        raise typer.BadParameter("Give either --in-place or --worktree, not both.")
    path = the_plan(plan)
    earlier = service.unfinished_run(path)
    options = service.RunOptions(
        task=task,
        flags=given(agent=agent, model=model, checks=check, parallel=parallel, approval=approval),
        interactive=at_terminal() and not detach,
        allow_failing=allow_failing,
        include_changes=include_changes,
        drop_checks=tuple(drop_check or ()),
        in_place=in_place,
        worktree=worktree,
    )
    if dry_run:
        typer.echo("\n".join(service.dry_run_lines(path, options)))
        return
    handle = service.run_plan(path, options)
    if handle is None:
        typer.echo("Nothing is left to run.")
    elif detach:
        say_started(handle)
    else:
        raise see_through(handle, earlier.seq if earlier else 0)


@app.command()
def watch(plan: PlanName = None) -> None:
    """Follow a run. This starts nothing."""
    handle = the_run(plan)
    raise see_through(handle)


@app.command()
def resume(
    plan: PlanName = None,
    agent: Agent = None,
    model: Model = None,
    parallel: Parallel = None,
    approval: Approval = None,
    here: Annotated[
        bool, typer.Option("--here", help="Go on on the branch that you have switched to.")
    ] = False,
) -> None:
    """Continue a run, or retune a live one, and follow it.

    --agent and --model hold for the next attempt only.
    """
    handle = the_run(plan)
    seen = handle.seq
    options = service.RunOptions(
        flags=given(parallel=parallel, approval=approval),
        interactive=at_terminal(),
        next_attempt=service.AgentOverride(agent, model) if agent or model else None,
    )
    service.resume(handle, options, here=here)
    raise see_through(handle, seen)
