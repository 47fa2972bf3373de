"""What `planrun verify` last found for a plan."""

import json
from pathlib import Path
from typing import Literal, NamedTuple

from planrun.runtime.runs.repository import Repository


class TickCheck(NamedTuple):
    """Whether one task's tick still holds. It is stored as JSON, under these field names."""

    task: str
    title: str
    fingerprint: str
    commit: str
    at: float
    verdict: Literal["holds", "broken", "unchecked"]
    reason: str = ""
    output: str = ""


def last_tick_checks(repository: Repository, path: Path) -> list[TickCheck]:
    try:
        kept = json.loads(repository.paths.tick_checks(path).read_text())
        return [TickCheck(**each) for each in kept]
    except (OSError, ValueError, TypeError):
        return []
