"""Runs a backend's program on a command that does nothing, to see whether it works."""

import subprocess
from collections.abc import Sequence


def error_of(argv: Sequence[str]) -> str | None:
    try:
        done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    except OSError as error:
        return str(error)
    said = done.stderr.decode(errors="replace").strip()
    return None if done.returncode == 0 else said or f"it exited {done.returncode}"
