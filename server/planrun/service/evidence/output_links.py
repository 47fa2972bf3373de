"""Turns the files and lines that a check's output names into links to the user's checkout."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from planrun.runtime.runs.repository import Repository
from planrun.service.text import one_line

_PATH = r"(?<![\w./@+-])[\w./@+-]{1,400}+"
_FORMS = re.compile(
    rf"""File "([^"\n]{{1,400}}+)", line (\d{{1,9}})()"""
    rf"|({_PATH})(?::|\(|: line )(\d{{1,9}})(?:[:,](\d{{1,9}}))?"
)
_MOST = 10


class SourceLink(NamedTuple):
    path: Path
    name: str
    """As in `src/app.py:12`."""
    line: int
    column: int
    """Both count from 1."""
    said: str
    """The line of output that names it."""


def links_in(output: str, repository: Repository) -> list[SourceLink]:
    """A file that only the lane has is left out: lanes are reused, and no place to edit."""
    root, links = repository.checkout.root, dict[str, SourceLink]()
    for said in output.splitlines():
        for found in _FORMS.finditer(said):
            written, line, column = found.groups()[:3] if found[1] else found.groups()[3:]
            path = _in_checkout(written, repository)
            # `os.path` says no where `pathlib` would raise, as for a name that is too long.
            if int(line) and path.is_relative_to(root) and os.path.isfile(path):
                name = f"{path.relative_to(root).as_posix()}:{line}"
                link = SourceLink(path, name, int(line), int(column or 1) or 1, one_line(said))
                links.setdefault(name, link)
    return list(links.values())[:_MOST]


def _in_checkout(written: str, repository: Repository) -> Path:
    # Node writes `file:///...`, of which the pattern keeps the slashes.
    path = Path(re.sub("^/+", "/", written))
    if lanes := next(filter(path.is_relative_to, repository.paths.lane_pools), None):
        # Below the pool come the lane's number and the project's name.
        path = Path(*path.relative_to(lanes).parts[2:])
    return Path(os.path.normpath(repository.checkout.root / path))
