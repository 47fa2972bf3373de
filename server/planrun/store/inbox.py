"""Requests on their way from front ends to a run's controller.

A request is `new`, then `heard` in the same transaction as the events that it caused, then `done`
once the run has acted on those.
"""

from typing import NamedTuple

from planrun.advice import for_this_audience
from planrun.engine.messages.requests import Request
from planrun.store import codec
from planrun.store.database import Database, too_new


class InboxItem(NamedTuple):
    """A request with its sender. `key` lets the sender find the reply."""

    key: str
    sender: str
    request: Request


class Inbox:
    def __init__(self, database: Database) -> None:
        self._database = database

    def post(self, run_id: str, item: InboxItem) -> None:
        """Adds a request. Posting the same key again changes nothing."""
        sql = "INSERT OR IGNORE INTO inbox (key, run, sender, body) VALUES (?, ?, ?, ?)"
        self._database.query(sql, (item.key, run_id, item.sender, codec.dump(item.request)))

    def unheard(self, run_id: str) -> list[InboxItem]:
        sql = "SELECT key, sender, body FROM inbox WHERE run = ? AND state = 'new' ORDER BY rowid"
        rows = self._database.query(sql, (run_id,))
        try:
            return [InboxItem(key, sender, codec.load_request(body)) for key, sender, body in rows]
        except codec.UnknownRecord:
            raise too_new(self._database.path) from None

    def has_open(self, run_id: str) -> bool:
        sql = "SELECT 1 FROM inbox WHERE run = ? AND state IN ('new', 'heard') LIMIT 1"
        return bool(self._database.query(sql, (run_id,)))

    def mark_heard(self, key: str, refusal: str | None) -> None:
        sql = "UPDATE inbox SET state = 'heard', refusal = ? WHERE key = ?"
        self._database.query(sql, (refusal, key))

    def mark_done(self, run_id: str) -> None:
        sql = "UPDATE inbox SET state = 'done' WHERE run = ? AND state = 'heard'"
        self._database.query(sql, (run_id,))

    def reply(self, key: str) -> tuple[bool, str | None]:
        """Whether the run has acted on the request, and its refusal if it would not."""
        sql = "SELECT state, refusal FROM inbox WHERE key = ?"
        [(state, refusal)] = self._database.query(sql, (key,))
        return state == "done", refusal and for_this_audience(refusal)
