"""Which agent does a piece of work."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Agent:
    name: str
    protocol: Literal["command", "acp"]
    command: tuple[str, ...]
    model: str | None = None
