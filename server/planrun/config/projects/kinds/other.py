"""A project of a kind that has no module here.

It gets no check. But it is known as a project, so its neighbours' tests do not vouch for it.
"""

from planrun.config.projects.file_names import OF_OTHER_KINDS
from planrun.config.projects.folder import Folder
from planrun.config.projects.model import Project


def find(folder: Folder) -> Project | None:
    return Project(folder.path) if folder.path and folder.matching(*OF_OTHER_KINDS) else None
