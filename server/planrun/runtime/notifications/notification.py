"""A notification, as JSON for a command and as text for a person."""

import json
import re
from pathlib import Path
from typing import Literal, NamedTuple

EventName = Literal["needs-you", "failed", "paused", "interrupted", "finished"]

_STARTS_MARKUP = re.compile(r"[@<](?=\S)|\](?=[(\[:])|:(?=//)")
"""Chat services find mentions, tags and links even in what is sent as plain text."""


class Notification(NamedTuple):
    run: str
    plan: Path
    event: EventName
    task: str | None
    message: str
    """One line, masked. It may quote an agent."""
    next: str
    link: str = ""
    """The one address that is meant to be followed."""

    def as_json(self) -> str:
        fields = self._asdict() | {"plan": str(self.plan)}
        fields["message"] = f"{self.message} {fields.pop('link')}".rstrip()
        return json.dumps(fields) + "\n"

    @property
    def title(self) -> str:
        return _inert(f"{self.plan.parent.name}/{self.plan.name}: {self.event.replace('-', ' ')}")

    @property
    def body(self) -> str:
        return "\n".join(filter(None, (_inert(self.message), self.link, f"Next: {self.next}")))


def _inert(text: str) -> str:
    """It reads the same, with a space of no width inside each piece of markup."""
    return _STARTS_MARKUP.sub("\\g<0>\u200b", text)
