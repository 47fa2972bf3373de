"""The commands that start or continue a run, and follow it."""

from pathlib import Path
from typing import Annotated, Any

import typer

from planrun import service
from planrun.cli.arguments import PlanName, flag, option, the_plan, the_run
from planrun.cli.ui.diagnostics import warn_of
from planrun.cli.ui.follow import see_through
from planrun.cli.ui.prompts import at_terminal
from planrun.service import RunHandle, plain

app = typer.Typer()

Agent = Annotated[str | None, typer.Option(help="The agent for agent tasks.")]
Model = Annotated[str | None, typer.Option(help="The model that the agent uses.")]
Parallel = Annotated[int | None, typer.Option(help="The most tasks at once, 1 to 8.")]
Approval = Annotated[
    str | None, typer.Option(metavar="MODE", help="ask, allowlist, ai, external or all.")
]
Detach = Annotated[bool, typer.Option("--detach", help="Return once it has started.")]
Text = Annotated[str, typer.Argument(metavar="TEXT", help="What you want, in your own words.")]


def _commands(help: str) -> Any:
    return typer.Option(metavar="CMD", help=f"{help} May repeat.")


@app.command()
def run(
    plan: PlanName = None,
    task: str | None = option("ID", "Only this task or group, and what it needs."),
    agent: Agent = None,
    model: Model = None,
    check: Annotated[list[str] | None, _commands("Replaces the plan's checks.")] = None,
    parallel: Parallel = None,
    approval: Approval = None,
    allow_failing: bool = flag("--allow-failing", "Go on though a check fails at the start."),
    known_failures: bool = flag(
        "--known-failures", "Go on though tests fail at the start, and land if no others fail."
    ),
    drop_check: Annotated[list[str] | None, _commands("Leave this check out.")] = None,
    include_changes: bool = flag("--include-changes", "Commit your uncommitted changes first."),
    again: bool = flag("--again", "Run unticked tasks that have landed before, without asking."),
    in_place: bool = flag("--in-place", "Work in this checkout, not in a lane."),
    worktree: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Work in place in this other worktree.")
    ] = None,
    dry_run: bool = flag("--dry-run", "Say what would run, and change nothing."),
    detach: Detach = False,
) -> None:
    """Start a plan's run, or continue it, and follow it."""
    if in_place and worktree:
        raise typer.BadParameter("Give either --in-place or --worktree, not both.")
    path = the_plan(plan)
    earlier = service.unfinished_run(path)
    options = service.RunOptions(
        task=task,
        flags=_given(agent=agent, model=model, checks=check, parallel=parallel, approval=approval),
        interactive=at_terminal() and not detach,
        allow_failing=allow_failing,
        known_failures=known_failures,
        include_changes=include_changes,
        drop_checks=tuple(drop_check or ()),
        again=again,
        in_place=in_place,
        worktree=worktree,
    )
    if dry_run or not earlier:
        warn_of(path)
    if dry_run:
        typer.echo("\n".join(service.dry_run_lines(path, options)))
        return
    handle = service.run_plan(path, options)
    if handle is None:
        typer.echo("Nothing is left to run.")
    else:
        _go_on(handle, detach, earlier.seq if earlier else 0)


@app.command()
def watch(plan: PlanName = None) -> None:
    """Follow a run. This starts nothing."""
    raise see_through(the_run(plan))


@app.command()
def resume(
    plan: PlanName = None,
    agent: Agent = None,
    model: Model = None,
    parallel: Parallel = None,
    approval: Approval = None,
    here: bool = flag("--here", "Go on on the branch that you have switched to."),
) -> None:
    """Continue a run, or retune a live one, and follow it.

    --agent and --model hold for the next attempt only.
    """
    handle = the_run(plan)
    seen = handle.seq
    options = service.RunOptions(
        flags=_given(parallel=parallel, approval=approval),
        interactive=at_terminal(),
        next_attempt=service.AgentOverride(agent, model) if agent or model else None,
    )
    service.resume(handle, options, here=here)
    raise see_through(handle, seen)


@app.command()
def goal(
    text: Text,
    check: Annotated[list[str] | None, _commands("Passes once the goal is reached.")] = None,
    agent: Agent = None,
    model: Model = None,
    approval: Approval = None,
    detach: Detach = False,
) -> None:
    """Have an agent work in this checkout, a commit a turn, until the checks pass."""
    flags = _given(agent=agent, model=model, checks=check, approval=approval)
    options = service.RunOptions(flags=flags, interactive=at_terminal() and not detach)
    _go_on(service.start_goal(Path.cwd(), text, options), detach)


@app.command()
def team(
    text: Text,
    plan_only: bool = flag("--plan-only", "Write the plan, and do not run it."),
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
    flags = _given(agent=agent, model=model, parallel=parallel, approval=approval)
    options = service.RunOptions(flags=flags, interactive=at_terminal() and not detach)
    if revise:
        _go_on(service.start_revision(revise, text, options), detach)
    else:
        _go_on(service.start_team(Path.cwd(), text, options, then_run=not plan_only), detach)


def _go_on(handle: RunHandle, detach: bool, after: int = 0) -> None:
    if not detach:
        raise see_through(handle, after)
    view = service.view_of(handle)
    next_step = service.next_command(view, Path.cwd())
    if view.sandbox and view.sandbox.gaps:
        typer.echo(str(view.sandbox))
    for remark in view.notable_remarks:
        typer.echo(remark)
    typer.echo(plain(f"Run {handle.id} is under way. Next: {next_step}"))


def _given(**flags: object) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if value not in (None, [])}
