"""Which agent does a piece of work."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from planrun.workers.profiles import Profile


@dataclass(frozen=True, slots=True)
class Agent:
    name: str
    protocol: Literal["command", "acp"]
    command: tuple[str, ...]
    model: str | None = None
    profile: Profile | None = None
