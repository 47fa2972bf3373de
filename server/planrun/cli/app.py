"""Gathers the commands, and turns errors into words and exit codes."""

import io
import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from planrun.cli.commands import (
    board,
    demo,
    looking,
    plans,
    running,
    servers,
    steering,
    teams,
    upkeep,
)
from planrun.errors import PlanrunError
from planrun.service.text import plain

BAD_INPUT = 2


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"planrun {version('planrun')}")
        raise typer.Exit


def _root(
    _: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Run Markdown plans. A ticked box means the work was done and checked."""


def create_app() -> typer.Typer:
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for family in (running, teams, steering, looking, plans, board, upkeep, demo, servers):
        for command in family.COMMANDS:
            app.command()(command)
    return app


def run_app() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        create_app()(prog_name="planrun")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (PlanrunError, OSError) as error:
        typer.echo(f"planrun: {plain(str(error))}", err=True)
        sys.exit(BAD_INPUT)
