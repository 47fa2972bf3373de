"""A plan's diagnostics, as lines."""

import shlex
from pathlib import Path

import typer

from planrun import service
from planrun.service import plain

_MOST_WARNINGS = 5


def diagnostic_line(path: Path, found: service.Diagnostic) -> str:
    place = f"{service.short_path(path, Path.cwd())}:{found.span.line + 1}:{found.span.column + 1}"
    return plain(f"{place}: {found.severity}: {found.message} [{found.code}]")


def warn_of(path: Path) -> None:
    """Prints the plan's reading and first warnings on stderr. Errors are the run's to refuse."""
    plan = service.as_it_runs(service.read_plan(path), path)
    if note := service.reading_note(plan):
        typer.echo(note, err=True)
    warnings = [each for each in plan.diagnostics if each.severity == "warning"]
    for found in sorted(warnings, key=lambda each: each.span.line)[:_MOST_WARNINGS]:
        typer.echo(diagnostic_line(path, found), err=True)
    if len(warnings) > _MOST_WARNINGS:
        lint = shlex.join(["planrun", "lint", service.short_path(path, Path.cwd())])
        typer.echo(plain(f"`{lint}` shows all {len(warnings)} warnings."), err=True)
