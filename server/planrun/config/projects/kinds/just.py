"""A justfile's recipes."""

from planrun.config.detect import justfile
from planrun.config.projects.entry_points import entry_points
from planrun.config.projects.folder import Folder
from planrun.config.projects.model import Project


def find(folder: Folder) -> Project | None:
    if not (file := folder.has(*justfile.NAMES)):
        return None
    return entry_points(folder, "just", file, justfile.rules_of(folder.text(file)))
