"""What an effect tells its controller while it is still under way."""

from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from planrun.engine.messages.effects import Outcome
from planrun.engine.messages.kept import Kept
from planrun.engine.messages.values import Spend
from planrun.workers.acp.types import Decision
from planrun.workers.permissions.rules import ToolRequest


@dataclass(frozen=True)
class PermissionRequest:
    """An agent asks to use a tool. Its thread waits for `decision`."""

    request: ToolRequest
    folder: Path
    read_only: bool
    asks_to_read: bool = False
    id: str = field(default_factory=lambda: uuid4().hex[:8])
    decision: Future[Decision] = field(default_factory=Future)
    wants_advice: Future[None] = field(default_factory=Future)


class Advised(NamedTuple):
    """The advisor's suggestion for the permission request with this id."""

    id: str
    allow: bool
    reason: str


class Deviation(NamedTuple):
    """An agent has said that it departs from the plan."""

    text: str


class Spending(NamedTuple):
    """What an agent's turn has cost since the last notice."""

    spend: Spend


class LaneReady(NamedTuple):
    """The first lane is set up, and the first checks are about to run."""


class CandidateMade(NamedTuple):
    commit: str


class Collided(NamedTuple):
    """The checks may disturb each other, and so have to take turns."""

    why: str


class Finished(NamedTuple):
    """The effect has ended. This is its last notice."""

    outcome: Outcome
    kept: tuple[Kept, ...] = ()


Notice = (
    PermissionRequest
    | Advised
    | Deviation
    | Spending
    | LaneReady
    | CandidateMade
    | Collided
    | Finished
)
