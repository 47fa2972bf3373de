"""Finds the projects in a checkout or a lane, with the tools that this machine has."""

import os
import re
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from planrun.config.detect.manifests import text_of
from planrun.config.projects.folder import Tree
from planrun.config.projects.model import Detected
from planrun.config.projects.survey import survey
from planrun.repo import queries
from planrun.repo.git import GitError
from planrun.workers.process.environment import lane_environment
from planrun.workers.process.python_versions import python_that


@dataclass(frozen=True, slots=True)
class _ThisMachine:
    checkout: Path
    search_path: str

    def has(self, program: str) -> bool:
        return shutil.which(program, path=self.search_path) is not None

    def python_for(self, folder: str, is_fit: Callable[[str], bool] | None) -> str:
        """The one behind the user's own environment, so that a lane has their version."""
        for place in (self.checkout / folder / name for name in (".venv", "venv")):
            if re.search(r"(?m)^home\s*=", text_of(place / "pyvenv.cfg")):
                python = (place / "bin" / "python").resolve()
                if python.is_file() and not python.is_relative_to(self.checkout):
                    return str(python)
        return (is_fit and python_that(is_fit, self.search_path)) or "python3"


def detect(root: Path, *, untracked: bool = True) -> Detected:
    """The projects of the checkout at `root`, as a lane would set them up and check them."""
    try:
        paths = queries.files_in(root, untracked=untracked)
    except GitError:
        near = (path for pattern in ("*", "[!.]*/*") for path in root.glob(pattern))
        paths = [path.relative_to(root).as_posix() for path in near]
    search_path = lane_environment(os.environ, root, Path(os.devnull))["PATH"]
    return detect_among(paths, root, root, search_path)


def detect_among(paths: Iterable[str], folder: Path, checkout: Path, search_path: str) -> Detected:
    """`paths` are the files in `folder`, which is the user's `checkout` or a lane of it."""
    # What setup has put there must not change what is detected.
    entries = (
        entry
        for entry in search_path.split(os.pathsep)
        if folder == checkout or not Path(entry).is_relative_to(folder)
    )
    return survey(
        Tree(folder, sorted(set(paths)), _ThisMachine(checkout, os.pathsep.join(entries)))
    )
