"""The commands that follow a run."""

from pathlib import Path
from typing import Annotated, Any

import typer

from planrun.cli.arguments import PlanName, at_terminal, the_plan, the_run
from planrun.cli.following import conclude, follow
from planrun.engine.values import Cast
from planrun.service import rehearsal, starting
from planrun.service.repository import Repository
from planrun.service.run_views import next_command, view_of
from planrun.service.text import plain

Agent = Annotated[str | None, typer.Option(help="The agent for agent tasks.")]
Model = Annotated[str | None, typer.Option(help="The model that the agent uses.")]
Parallel = Annotated[int | None, typer.Option(help="The most tasks at once, 1 to 8.")]
Approval = Annotated[
    str | None, typer.Option(metavar="MODE", help="ask, allowlist, ai, external or all.")
]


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
    detach: Annotated[bool, typer.Option("--detach", help="Return once it has started.")] = False,
) -> None:
    """Start a plan's run, or continue it, and follow it."""
    if in_place and worktree:
        raise typer.BadParameter("Give either --in-place or --worktree, not both.")
    path = the_plan(plan)
    repository = Repository.find(path)
    earlier = repository.unfinished(path) if repository else None
    options = starting.Options(
        task=task,
        flags=_given(agent=agent, model=model, checks=check, parallel=parallel, approval=approval),
        interactive=at_terminal() and not detach,
        allow_failing=allow_failing,
        include_changes=include_changes,
        drop_checks=tuple(drop_check or ()),
        in_place=in_place,
        worktree=worktree,
    )
    if dry_run:
        typer.echo("\n".join(rehearsal.rehearse(path, options)))
        return
    handle = starting.run_plan(path, options)
    if handle is None:
        typer.echo("Nothing is left to run.")
    elif detach:
        next_step = next_command(view_of(handle), Path.cwd())
        typer.echo(plain(f"Run {handle.id} is under way. Next: {next_step}"))
    else:
        raise conclude(handle, follow(handle, earlier.seq if earlier else 0))


def watch(plan: PlanName = None) -> None:
    """Follow a run. This starts nothing."""
    handle = the_run(plan)
    raise conclude(handle, follow(handle))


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
    options = starting.Options(
        flags=_given(parallel=parallel, approval=approval),
        interactive=at_terminal(),
        next_attempt=Cast(agent, model) if agent or model else None,
    )
    starting.resume(handle, options, here=here)
    raise conclude(handle, follow(handle, seen))


def _given(**flags: object) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value not in (None, [])}


COMMANDS = (run, watch, resume)
