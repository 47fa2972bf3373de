"""One module for each kind of project. To add a kind, write its `find` and list it here."""

from typing import Protocol

from planrun.config.projects.folder import Folder
from planrun.config.projects.kinds import (
    cargo,
    go,
    gradle,
    just,
    make,
    maven,
    node,
    other,
    pip,
    poetry,
    tox,
    uv,
)
from planrun.config.projects.model import Project


class Kind(Protocol):
    def find(self, folder: Folder) -> Project | None:
        """None if the folder is not of this kind, or is covered by a project around it."""


KINDS: tuple[tuple[Kind, ...], ...] = (
    (make,),
    (just,),
    (tox,),
    (uv, poetry, pip),
    (node,),
    (cargo,),
    (go,),
    (maven, gradle),
    (other,),
)
"""A folder is at most one kind of each row. Where checks overlap, the earlier row's is kept."""
