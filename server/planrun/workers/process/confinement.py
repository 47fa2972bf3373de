"""How a supervisor starts a command in a sandbox. Standard library only, and stored as JSON."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

Access = Literal["write", "read", "hidden", "temporary"]
"""`temporary` is for the system's temp folders, of which a command gets its own where it can."""

STATUS_FD = "<status-fd>"
"""In a launcher, stands for a descriptor on which it writes `exit-code` if the command began."""


class Confinement(NamedTuple):
    backend: str
    temp: str
    """A folder that the supervisor makes for the command, and removes after it."""
    rules: Mapping[str, Access]
    """What the rest enforces, kept to explain a refusal."""
    launcher: Sequence[str] = ()
    """Goes before the command."""
    landlock: tuple[int, int, Sequence[tuple[str, int]]] | None = None
    """The arguments of `landlock.ruleset`."""
    covered: str = ""
    """A folder in whose place the command sees its working folder."""
    screened: Sequence[str] = ()
    """Folders in which it may open only a few files."""
