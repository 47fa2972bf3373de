"""Chat agents' task boards."""

import json
import time
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from planrun import service
from planrun.cli.arguments import AsJson, flag

app = typer.Typer()


@app.command()
def board(
    agent: Annotated[str | None, typer.Option(help="Only this agent's list.")] = None,
    everything: bool = flag("--all", "Also discarded tasks."),
    log: bool = flag("--log", "Show the audit log instead."),
    as_json: AsJson = False,
) -> None:
    """List chat agents' tasks and messages, by agent."""
    if log:
        _print_log(agent, as_json)
        return
    view = service.board_view(Path.cwd(), discarded=everything)
    agents = [each for each in view.agents if agent in (None, each.name)]
    if as_json:
        typer.echo(json.dumps({"agents": [asdict(each) for each in agents]}, indent=2))
        return
    if not agents:
        typer.echo("There is no task to show. Chat agents add them through `planrun mcp`.")
    for each in agents:
        typer.echo(each.name)
        for task in each.tasks:
            typer.echo(f"  {task}")
            if task.needs_confirmation:
                typer.echo(f"    Next: planrun confirm {task.id}")
        for message in each.messages:
            typer.echo(f"  {_when(message.at)} from {message.sender}: {message.text}")


@app.command()
def confirm(
    task: Annotated[int, typer.Argument(metavar="TASK", help="Its number on the board.")],
) -> None:
    """Let a chat agent start a task of its board that waits for you."""
    confirmed = service.confirm_board_task(Path.cwd(), task)
    typer.echo(f"Confirmed task {confirmed.id}: {confirmed.title}")


def _print_log(agent: str | None, as_json: bool) -> None:
    changes = [each for each in service.audit_log(Path.cwd()) if agent in (None, each.agent)]
    if as_json:
        typer.echo(json.dumps({"entries": [change._asdict() for change in changes]}, indent=2))
        return
    if not changes:
        typer.echo("Nothing has happened yet.")
    for change in changes:
        task = "" if change.task is None else f"task {change.task} "
        typer.echo(f"{_when(change.at)} {change.agent}: {task}{change.action} {change.changes}")


def _when(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(at))
