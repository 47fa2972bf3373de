"""Starts a module of planrun's as a process that outlives its starter."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path


def start_detached(module: str, arguments: Sequence[str], log: Path, descriptor: int) -> None:
    """It inherits `descriptor`. Nothing waits for it."""
    with log.open("ab") as errors:
        subprocess.Popen(
            [sys.executable, "-P", "-m", module, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            cwd="/",
            pass_fds=[descriptor],
            start_new_session=True,
        )
