"""Gives an editor, as a file, what a command would print in a terminal."""

from collections.abc import Iterable
from pathlib import Path

from planrun.runtime import shown_text
from planrun.runtime.runs.repository import Repository


def file_to_show(place: Path, name: str, lines: Iterable[object]) -> Path:
    return shown_text.keep(Repository.at(place), name, "".join(f"{line}\n" for line in lines))
