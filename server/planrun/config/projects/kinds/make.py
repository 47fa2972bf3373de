"""A Makefile's targets."""

from planrun.config.detect import makefile
from planrun.config.projects.entry_points import entry_points
from planrun.config.projects.file_names import MARKS
from planrun.config.projects.folder import Folder
from planrun.config.projects.model import Project

_OF_THE_SAME_BUILD = (*makefile.NAMES, "CMakeLists.txt")


def find(folder: Folder) -> Project | None:
    if not (file := folder.has(*makefile.NAMES)):
        return None
    # One that stands alone below another is a part of that one's build.
    is_alone = not folder.matching(*(name for name in MARKS if name not in _OF_THE_SAME_BUILD))
    if is_alone and any(parent.has(*makefile.NAMES) for parent in folder.parents()):
        return None
    return entry_points(folder, "make", file, makefile.rules_of(folder.text(file), folder.text))
