"""Tells the user, when a run comes to rest, what it left out of its commits or passed over."""

import time
from collections.abc import Sequence

from lsprotocol import types

from planrun.lsp.session import Session
from planrun.service import RunView, one_line


class ShortfallReporter:
    def __init__(self, session: Session) -> None:
        self._session, self._started_at = session, time.time()
        self._told: set[tuple[str, str]] = set()

    def show(self, runs: Sequence[RunView]) -> None:
        for run in runs:
            fresh = [line for line in run.shortfalls if (run.id, line) not in self._told]
            # What happened before this editor was opened is no news each time that it is.
            if fresh and run.state != "running" and run.changed_at > self._started_at:
                self._told |= {(run.id, line) for line in fresh}
                more = f" (and {len(fresh) - 1} more in the run's report)" if fresh[1:] else ""
                message = f"{run.title}: {one_line(fresh[0], 600)}{more}"
                self._session.tell(message, types.MessageType.Warning)
