"""Gathers the commands."""

from typing import Annotated

import typer

from planrun.cli.commands import (
    board,
    maintenance,
    runs,
    servers,
    show_lint,
    status_log_diff,
    steer,
)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"planrun {version('planrun')}")
        raise typer.Exit


_VERSION = typer.Option(
    "--version", help="Show the version.", callback=_show_version, is_eager=True
)


def _root(_: Annotated[bool, _VERSION] = False) -> None:
    """Run Markdown plans. A ticked box means the work was done and checked."""


def create_app() -> typer.Typer:
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    # In the order of `--help`.
    for module in (runs, steer, status_log_diff, show_lint, board, maintenance, servers):
        app.add_typer(module.app)
    return app
