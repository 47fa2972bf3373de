"""Gathers the commands."""

from importlib import import_module
from typing import Annotated

import typer

_FAMILIES = {
    "run_watch_resume": ("run", "watch", "resume"),
    "goal_team": ("goal", "team"),
    "steer": (
        "approve",
        "reject",
        "skip",
        "retry",
        "rollback",
        "say",
        "pause",
        "cancel",
        "land",
        "amend",
    ),
    "status_log_diff": ("status", "log", "diff", "report"),
    "show_lint": ("show", "lint"),
    "board": ("board", "confirm"),
    "maintenance": ("verify", "recover", "cleanup", "init", "doctor"),
    "demo": ("demo",),
    "servers": ("lsp", "mcp"),
}
"""By module, so that a command loads only what it needs."""


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"planrun {version('planrun')}")
        raise typer.Exit


def _root(
    _: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    """Run Markdown plans. A ticked box means the work was done and checked."""


def create_app(asked: str | None = None) -> typer.Typer:
    """With only the family of the command that was `asked` for, if there is such a command."""
    app = typer.Typer(
        callback=_root,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    needed = {family: names for family, names in _FAMILIES.items() if asked in names}
    for family, names in (needed or _FAMILIES).items():
        module = import_module(f"planrun.cli.commands.{family}")
        for name in names:
            app.command()(getattr(module, name))
    return app
