"""Tells whether an agent's program is on this machine."""

import shutil
from collections.abc import Sequence


def is_installed(command: Sequence[str]) -> bool:
    return shutil.which(command[0]) is not None
