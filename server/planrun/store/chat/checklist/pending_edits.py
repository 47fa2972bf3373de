"""The ledger of checklist files: each one's pending changes, and the texts that chats wrote.

Its write transaction is also the lock under which a plan's file is changed.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from planrun.store.chat.checklist.model import ChecklistChange, Move, Replace
from planrun.store.chat.folders import located
from planrun.store.chat.sqlite import open_shared, read_record

SCHEMA_VERSION = 1
_SCHEMA = (
    "CREATE TABLE owed (id INTEGER PRIMARY KEY AUTOINCREMENT, file TEXT NOT NULL,"
    " body TEXT NOT NULL)",
    "CREATE TABLE expendable (file TEXT NOT NULL, digest TEXT NOT NULL,"
    " PRIMARY KEY (file, digest))",
)


class Ledger:
    def __init__(self, connection: sqlite3.Connection, file: str) -> None:
        self._sql, self._file = connection.execute, file

    def owed(self) -> dict[int, ChecklistChange]:
        """Oldest first."""
        rows = self._sql("SELECT id, body FROM owed WHERE file = ? ORDER BY id", (self._file,))
        return {number: _load(body) for number, body in rows}

    def owe(self, change: ChecklistChange) -> None:
        if isinstance(change, Replace):
            self.settle(self.owed())
        self._sql("INSERT INTO owed VALUES (NULL, ?, ?)", (self._file, json.dumps(asdict(change))))

    def settle(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            self._sql("DELETE FROM owed WHERE id = ?", (number,))

    def is_expendable(self, digest: str) -> bool:
        """Whether a chat wrote that text, so that replacing it loses nothing of the user's."""
        sql = "SELECT 1 FROM expendable WHERE file = ? AND digest = ?"
        return self._sql(sql, (self._file, digest)).fetchone() is not None

    def note_expendable(self, digest: str) -> None:
        self._sql("INSERT OR IGNORE INTO expendable VALUES (?, ?)", (self._file, digest))


def ledger_file(root: Path) -> Path:
    return located(root, "planner", "ledger.db")


@contextmanager
def open_ledger(root: Path, file: str, *, write: bool = False) -> Iterator[Ledger]:
    with open_shared(ledger_file(root), _SCHEMA, SCHEMA_VERSION, write=write) as connection:
        yield Ledger(connection, file)


def _load(body: str) -> ChecklistChange:
    if "steps" in read_record(body, dict[str, object]):
        return read_record(body, Replace)
    return read_record(body, Move)
