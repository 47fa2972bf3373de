"""The task board's tables. Nothing is ever deleted, and no write goes without an audit entry."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Literal, NamedTuple

from planrun.plan.model import Risk
from planrun.store.chat.folders import located
from planrun.store.chat.sqlite import Unreadable, open_shared, read_record

SCHEMA_VERSION = 1
_PLACE = ("board", "board.db")
_SCHEMA = (
    "CREATE TABLE tasks (id INTEGER PRIMARY KEY, agent TEXT NOT NULL, body TEXT NOT NULL)",
    "CREATE TABLE messages (id INTEGER PRIMARY KEY, at REAL NOT NULL, sender TEXT NOT NULL,"
    " recipient TEXT NOT NULL, text TEXT NOT NULL)",
    "CREATE TABLE audit (seq INTEGER PRIMARY KEY, at REAL NOT NULL, agent TEXT NOT NULL,"
    " task INTEGER, action TEXT NOT NULL, changes TEXT NOT NULL)",
)

State = Literal["pending", "in_progress", "blocked", "done", "discarded"]


@dataclass(frozen=True, slots=True)
class BoardTask:
    """Stored as JSON, so a field is only ever added, with a default and a new schema version."""

    id: int
    agent: str
    title: str
    state: State = "pending"
    risk: Risk = "low"
    depends_on: tuple[int, ...] = ()
    blocker: str = ""
    plan: str = ""
    must_confirm: bool = False
    confirmed: bool = False


class Message(NamedTuple):
    id: int
    at: float
    sender: str
    recipient: str
    text: str


class AuditEntry(NamedTuple):
    at: float
    agent: str
    """The agent whose list changed. It made the change itself, unless that was a confirmation."""
    task: int | None
    action: str
    changes: str
    """The fields that changed, as JSON."""


class Board:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection.execute

    def tasks(self, agent: str | None = None) -> dict[int, BoardTask]:
        rows = self._sql("SELECT * FROM tasks WHERE ifnull(? = agent, 1)", (agent,))
        found = {row["id"]: _task(row) for row in rows}
        if any(need not in found for task in found.values() for need in task.depends_on):
            raise Unreadable
        return found

    def messages(self) -> list[Message]:
        return [Message(**row) for row in self._sql("SELECT * FROM messages ORDER BY id")]

    def audit(self) -> Iterator[AuditEntry]:
        for _, at, agent, task, action, stored in self._sql("SELECT * FROM audit ORDER BY seq"):
            changes = json.dumps(read_record(stored, dict[str, object]), ensure_ascii=False)
            yield AuditEntry(at, agent, task, action, changes)

    def next_id(self) -> int:
        return int(self._sql("SELECT ifnull(max(id), 0) + 1 FROM tasks").fetchone()[0])

    def save(self, task: BoardTask, before: BoardTask | None, action: str) -> None:
        body = {name: value for name, value in asdict(task).items() if name not in ("id", "agent")}
        was = asdict(before or BoardTask(task.id, task.agent, ""))
        if changes := {name: value for name, value in body.items() if value != was[name]}:
            row = (task.id, task.agent, json.dumps(body))
            self._sql("REPLACE INTO tasks VALUES (?, ?, ?)", row)
            self._note(task.agent, task.id, action, changes)

    def post(self, sender: str, recipient: str, text: str) -> None:
        row = (time.time(), sender, recipient, text)
        self._sql("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?)", row)
        self._note(sender, None, "message", {"to": recipient, "text": text})

    def _note(self, agent: str, task: int | None, action: str, changes: object) -> None:
        row = (time.time(), agent, task, action, json.dumps(changes))
        self._sql("INSERT INTO audit VALUES (NULL, ?, ?, ?, ?, ?)", row)


def board_file(root: Path) -> Path:
    """The path is only for watching: it may be behind a link, which `open_board` refuses."""
    return root.joinpath(".planrun", *_PLACE)


@contextmanager
def open_board(root: Path, *, write: bool = False) -> Iterator[Board]:
    with open_shared(located(root, *_PLACE), _SCHEMA, SCHEMA_VERSION, write=write) as connection:
        yield Board(connection)


def _task(row: sqlite3.Row) -> BoardTask:
    body = read_record(row["body"], dict[str, object])
    # Saving the task would drop a field that this version does not know.
    if not body.keys() <= {field.name for field in fields(BoardTask)}:
        raise Unreadable
    return read_record(json.dumps({**body, "id": row["id"], "agent": row["agent"]}), BoardTask)
