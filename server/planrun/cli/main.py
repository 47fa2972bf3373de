"""The `planrun` program: gathers the commands, and turns errors into words and exit codes."""

import gc
import io
import os
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from planrun.cli.commands import (
    board,
    inspect_runs,
    maintenance,
    runs,
    servers,
    show_lint,
    steer,
    step_in,
)
from planrun.errors import PlanrunError
from planrun.service import behind_opened_folder, plain, work_in

BAD_INPUT = 2

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
# In the order of `--help`.
for commands in (runs, steer, step_in, inspect_runs, show_lint, board, maintenance, servers):
    app.add_typer(commands.app)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"planrun {version('planrun')}")
        raise typer.Exit


_VERSION = typer.Option(
    "--version", help="Show the version.", callback=_show_version, is_eager=True
)


@app.callback()
def _root(_: Annotated[bool, _VERSION] = False) -> None:
    """Run Markdown plans. A ticked box means the work was done and checked."""
    # What has been imported is never garbage, and searching it at exit slows every short command.
    gc.freeze()
    # Its copy of the plan has no run, and whoever names that there means their own.
    if checkout := behind_opened_folder(Path().resolve()):
        os.chdir(checkout)
    work_in([Path()])


def main() -> None:
    # Most of a command is imports, which leave little garbage.
    gc.set_threshold(200_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="planrun")
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (PlanrunError, OSError) as error:
        sys.stderr.write(f"planrun: {plain(str(error))}\n")
        sys.exit(BAD_INPUT)
    finally:
        gc.freeze()
