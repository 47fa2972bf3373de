"""Gives an editor, as a file, what a command would print in a terminal."""

import textwrap
from collections.abc import Iterable
from pathlib import Path

from planrun.runtime import shown_text
from planrun.runtime.runs.repository import Repository
from planrun.service.plans.workspace import repository_for

_WIDTH = 100


def file_to_show(place: Path, name: str, lines: Iterable[object]) -> Path:
    rows = (_wrapped(row) for line in lines for row in str(line).split("\n"))
    repository = Repository.at(place) if place.is_dir() else repository_for(place)
    return shown_text.keep(repository, name, "".join(f"{row}\n" for row in rows))


def _wrapped(row: str) -> str:
    """An editor would cut off its end, which is where the mend is."""
    indent = " " * max(8, len(row) - len(row.lstrip()))
    return textwrap.fill(
        row, _WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
