"""Finds an installed Python of the version that a project asks for."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

_MINORS = range(8, 20)


def python_that(is_fit: Callable[[str], bool], search_path: str) -> str | None:
    """The default one if it will do, else the oldest that will."""
    for name in _candidates(search_path):
        program = shutil.which(name, path=search_path)
        if program and (version := _version_of(program)) and is_fit(version):
            return name
    return None


def _candidates(search_path: str) -> Iterator[str]:
    yield "python3"
    # pyenv's shims are on PATH for each of its versions, but fail for one that is not selected.
    shims = [Path(entry) for entry in search_path.split(os.pathsep) if entry.endswith("/shims")]
    for minor in _MINORS:
        yield f"python3.{minor}"
        for folder in shims:
            yield from map(str, sorted(folder.parent.glob(f"versions/3.{minor}.*/bin/python3")))


@cache
def _version_of(program: str) -> str | None:
    asked = [program, "-ISc", "import sys; print(*sys.version_info[:3], sep='.')"]
    try:
        done = subprocess.run(
            asked, capture_output=True, text=True, timeout=30, cwd="/", check=True
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.strip()
