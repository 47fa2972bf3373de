"""Finds the best backend that works on this machine, by trying each."""

import sys
from typing import NamedTuple

from planrun.workers.sandbox.bubblewrap import Bubblewrap
from planrun.workers.sandbox.landlock import Landlock
from planrun.workers.sandbox.policy import Backend
from planrun.workers.sandbox.seatbelt import Seatbelt


class Found(NamedTuple):
    backend: Backend | None
    problems: tuple[str, ...]
    """Why each better one does not work, with the mend."""


def find_backend() -> Found:
    best_first: list[Backend] = []
    if sys.platform == "darwin":
        best_first = [Seatbelt()]
    elif sys.platform == "linux":
        best_first = [Bubblewrap(), Landlock()]
    problems: list[str] = []
    for backend in best_first:
        if (problem := backend.problem()) is None:
            return Found(backend, tuple(problems))
        problems.append(problem)
    return Found(None, tuple(problems))
