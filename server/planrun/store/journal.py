"""Each run's events, in order. Only the holder of a run's lock appends to them."""

import json
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from planrun.engine.messages.events import Event, RunStarted
from planrun.engine.state.apply import Change, apply, new_run
from planrun.engine.state.run import Run
from planrun.store import codec
from planrun.store.database import Database, damaged, too_new
from planrun.store.inbox import Inbox


@dataclass(frozen=True, slots=True)
class StoredEvent:
    """An event with its place in the journal and its time."""

    seq: int
    at: float
    event: Event


class ListedRun(NamedTuple):
    """A run as the journal lists it, without replaying its events."""

    id: str
    plan: Path
    ended_at: float | None


class Journal:
    def __init__(self, path: Path) -> None:
        self.database = Database(path)
        self.inbox = Inbox(self.database)
        self._git_dir = path.parent.parent

    def close(self) -> None:
        self.database.close()

    def version(self) -> int:
        """A number that changes whenever another connection commits."""
        return int(self.database.query("PRAGMA data_version")[0][0])

    def create(
        self, started: RunStarted, change: Change, history: Sequence[StoredEvent] = ()
    ) -> None:
        """Stores a new run. `history` has the events of one that comes from another journal."""
        started = _relocated(started, self._portable)
        origin = started.origin
        plan = json.dumps(str(Path(origin.home, origin.plan_outside or origin.plan)))
        with self.database.transaction():
            self.database.query("INSERT INTO runs (id, plan) VALUES (?, ?)", (origin.id, plan))
            self._insert(origin.id, [started], change.run.started_at)
            for record in history:
                self._insert(origin.id, [record.event], record.at)
            self.append(change)

    def append(self, change: Change) -> None:
        if not change.events:
            return
        run_id, ended_at = change.run.origin.id, change.now if change.run.ended else None
        with self.database.transaction():
            self._insert(run_id, change.events, change.now)
            self.database.query("UPDATE runs SET ended_at = ? WHERE id = ?", (ended_at, run_id))

    def runs(self, since: float = 0) -> list[ListedRun]:
        """The runs, newest first, without those that ended before `since`."""
        rows = self.database.query(
            "SELECT id, plan, ended_at FROM runs WHERE ended_at IS NULL OR ended_at >= ?"
            " ORDER BY rowid DESC",
            (since,),
        )
        paths = {plan: Path(self._absolute(json.loads(plan))) for plan in {row[1] for row in rows}}
        return [ListedRun(name, paths[plan], ended_at) for name, plan, ended_at in rows]

    def records(self, run_id: str, after: int = 0) -> list[StoredEvent]:
        sql = "SELECT seq, at, body FROM events WHERE run = ? AND seq > ? ORDER BY seq"
        rows = self.database.query(sql, (run_id, after))
        try:
            return [StoredEvent(seq, at, codec.load_event(body)) for seq, at, body in rows]
        except codec.UnknownRecord:
            raise too_new(self.database.path) from None
        except (ValueError, KeyError, TypeError) as error:
            raise damaged(self.database.path, f"an event of {run_id} is unreadable") from error

    def replay(self, records: Sequence[StoredEvent], onto: Run | None = None) -> Run:
        """The run that `records` add up to, or `onto` with them applied."""
        try:
            if onto is None:
                first, records = records[0], records[1:]
                if not isinstance(first.event, RunStarted):
                    raise ValueError("the first event is missing")
                onto = new_run(_relocated(first.event, self._absolute), first.at)
            for record in records:
                apply(onto, record.event, record.at)
        except (ValueError, LookupError) as error:
            raise damaged(self.database.path, f"its events do not add up: {error}") from error
        return onto

    def load(self, run_id: str) -> Run:
        return self.replay(self.records(run_id))

    def mirrored(self, run_id: str, among: Iterable[str] | None = None) -> set[str]:
        """The marks that have reached the user's file on disk."""
        sql, parameters = "SELECT mark FROM mirrored WHERE run = ?", [run_id]
        if among is not None:
            sql += " AND mark IN (SELECT value FROM json_each(?))"
            parameters.append(json.dumps(list(among)))
        return {mark for (mark,) in self.database.query(sql, parameters)}

    def note_mirrored(self, run_id: str, marks: Iterable[str]) -> None:
        with self.database.transaction():
            for mark in marks:
                self.database.query("INSERT OR IGNORE INTO mirrored VALUES (?, ?)", (run_id, mark))

    def forget_mirrored(self, run_id: str, marks: Iterable[str]) -> None:
        sql = "DELETE FROM mirrored WHERE run = ? AND mark IN (SELECT value FROM json_each(?))"
        with self.database.transaction():
            self.database.query(sql, (run_id, json.dumps(list(marks))))

    def forget(self, run_id: str) -> None:
        with self.database.transaction():
            for table in ("events", "inbox", "mirrored"):
                self.database.query(f"DELETE FROM {table} WHERE run = ?", (run_id,))
            self.database.query("DELETE FROM runs WHERE id = ?", (run_id,))

    def _portable(self, checkout: str) -> str:
        """The main checkout is named from the git folder, so the two can be moved or copied."""
        return ".." if Path(checkout) == self._git_dir.parent else checkout

    def _absolute(self, path: str) -> str:
        return os.path.normpath(self._git_dir / path)

    def _insert(self, run_id: str, events: Sequence[Event], at: float) -> None:
        sql = "INSERT INTO events (run, at, body) VALUES (?, ?, ?)"
        for event in events:
            self.database.query(sql, (run_id, at, codec.dump(event)))


def _relocated(started: RunStarted, move: Callable[[str], str]) -> RunStarted:
    home, checkout = move(started.origin.home), move(started.origin.checkout)
    return structs.replace(started, origin=replace(started.origin, home=home, checkout=checkout))
