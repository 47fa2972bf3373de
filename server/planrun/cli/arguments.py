"""The arguments that commands share, and how a left-out plan is found."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

from typer import Argument, BadParameter, Option

from planrun import service
from planrun.cli.ui.prompts import at_terminal, choose
from planrun.service import RunHandle

Found = TypeVar("Found")

PlanName = Annotated[str | None, Argument(metavar="PLAN", help="A plan's path or a run's id.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


def flag(name: str, help: str) -> Any:
    """As a parameter's default: an option that is off unless it is given."""
    return Option(False, name, help=help)


def option(metavar: str, help: str, default: str | None = None) -> Any:
    """As a parameter's default: an option that takes a value."""
    return Option(default, metavar=metavar, help=help)


def the_run(name: str | None) -> RunHandle:
    handle = _picking(service.find_run, name)
    service.notice_arrival(handle)
    return handle


def the_plan(name: str | None) -> Path:
    return _picking(service.find_plan, name)


def split(words: list[str], last: str = "TASK") -> tuple[str | None, str]:
    """The last word, and the plan before it if there is one."""
    if len(words) > 2:
        raise BadParameter("Too many arguments. Put text that has spaces in quotes.")
    if not words or (len(words) == 1 and os.path.isfile(words[0])):
        raise BadParameter(f"{last} is missing. It is the last argument.")
    return (words[0] if len(words) == 2 else None), words[-1]


def _picking(find: Callable[[str | None, Path], Found], name: str | None) -> Found:
    try:
        return find(name, Path.cwd())
    except service.Ambiguous as ambiguous:
        if not at_terminal():
            raise
        return find(ambiguous.choices[choose("Which one?", ambiguous.choices)], Path.cwd())
