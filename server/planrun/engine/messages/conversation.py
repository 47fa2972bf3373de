"""What people say to a run's workers: replies to their questions, and comments on their work.

Journals store these, so a field is only ever added, and with a default.
"""

from dataclasses import dataclass

from planrun.engine.messages.values import SavedWork


@dataclass(frozen=True, slots=True)
class Exchange:
    """A worker's question, and a person's reply."""

    question: str
    options: tuple[str, ...]
    reply: str
    """Empty if they had the task retried without one."""
    by: str


@dataclass(frozen=True, slots=True)
class Place:
    """A line of a file, as one commit has it."""

    file: str
    line: int
    """From 1."""
    commit: str
    quote: str
    """The line's text, by which a worker finds it once the file has changed."""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True, slots=True)
class Comment:
    id: int
    """Counts from 1 within a run."""
    text: str
    by: str
    place: Place | None = None
    task: str | None = None
    """The key of the task whose changes it is on. None for the run's."""
    sent_to: str | None = None
    """The key of the task that is to deal with it."""
    sent_with: SavedWork | None = None
    """The work that the task had by then, which is no answer to it."""
