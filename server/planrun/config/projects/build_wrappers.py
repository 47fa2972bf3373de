"""The script by which a project pins its build tool, as `mvnw` and `gradlew` do."""

import os

from planrun.config.projects.folder import Folder


def program_for(folder: Folder, wrapper: str, otherwise: str) -> str:
    """How to start the wrapper, from here or from a folder above."""
    for place in (folder, *folder.parents()):
        if place.has(wrapper):
            path = f"{folder.way_to(place.path)}/{wrapper}"
            # One that was committed on Windows is not executable.
            may_run = os.access(folder.tree.root / place.path / wrapper, os.X_OK)
            return path if may_run else f"sh {path}"
    return otherwise
