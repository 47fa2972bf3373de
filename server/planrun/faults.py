"""Named points at which a test can have the controller killed."""

import os
import signal
from collections import Counter

_reached: Counter[str] = Counter()


def fault_point(name: str) -> None:
    """`PLANRUN_FAULT=accept:acted#2` kills this process the second time that it gets there.

    `PLANRUN_FAULT_LOG` names a file that lists the points reached, so a test can walk them all.
    """
    _reached[name] += 1
    point = f"{name}#{_reached[name]}"
    if log := os.environ.get("PLANRUN_FAULT_LOG"):
        with open(log, "a") as file:
            file.write(f"{point}\n")
    if os.environ.get("PLANRUN_FAULT") == point:
        os.kill(os.getpid(), signal.SIGKILL)
