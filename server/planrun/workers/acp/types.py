"""What a turn is given, what it asks of the run, and what it gives back."""

from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from planrun.engine.messages.values import Block
from planrun.workers.agents.config import Json
from planrun.workers.permissions.rules import ToolRequest

DEVIATION_MARK = "PLANRUN DEVIATION:"


class Turn(NamedTuple):
    """One prompt for an agent, with where it works and for how long."""

    prompt: str
    cwd: Path
    read_only: bool = False
    timeout_s: float | None = None
    idle_timeout_s: float | None = None
    session: Json | None = None
    """What the agent's session is given of the project's own settings."""
    put_back: tuple[tuple[Path, bytes], ...] = ()
    """Files as they were before the agent started, to be restored before it is prompted."""
    asks_to_read: bool = False
    """Its own sandbox cannot start, so it has to ask for every command."""


class Decision(NamedTuple):
    """The answer to a permission request."""

    allowed: bool
    instruction: str = ""
    """With a denial, what to do instead. The agent is interrupted to be told."""


class Usage(NamedTuple):
    """Totals so far for one turn. None where the agent does not say."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None


class TurnResult(NamedTuple):
    status: Literal["ended", "failed", "stopped", "blocked"]
    message: str = ""
    reason: str = ""
    block: Block | None = None


class Host(Protocol):
    """What an ACP turn needs from the run.

    `permit` and `deviation` may wait for a person, each on a thread of its own. That time counts
    against no timeout. If the agent dies meanwhile, the turn returns without them, and the host
    should then release them. The other methods must return promptly.
    """

    def activity(self, text: str) -> None: ...

    def permit(self, request: ToolRequest) -> Decision: ...

    def deviation(self, text: str) -> None: ...

    def usage(self, usage: Usage) -> None: ...

    def stop_wanted(self) -> bool: ...
