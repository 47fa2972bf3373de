"""The SQLite file behind the journal: how it is opened, and what its failures mean."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from planrun.advice import Advice
from planrun.errors import PlanrunError
from planrun.store.atomic_write import private_folder

SCHEMA_VERSION = 1
DURABLE = ("PRAGMA synchronous = EXTRA", "PRAGMA fullfsync = ON")
"""For every connection. Without the second, macOS leaves a commit in the drive's cache."""

_SCHEMA = (
    "CREATE TABLE runs (id TEXT PRIMARY KEY, plan TEXT NOT NULL, ended_at REAL)",
    "CREATE TABLE events (seq INTEGER PRIMARY KEY AUTOINCREMENT, run TEXT NOT NULL,"
    " at REAL NOT NULL, body TEXT NOT NULL)",
    "CREATE INDEX events_by_run ON events (run, seq)",
    "CREATE TABLE inbox (key TEXT PRIMARY KEY, run TEXT NOT NULL, sender TEXT NOT NULL,"
    " body TEXT NOT NULL, state TEXT NOT NULL DEFAULT 'new', refusal TEXT)",
    "CREATE INDEX inbox_by_run ON inbox (run, state)",
    "CREATE TABLE mirrored (run TEXT NOT NULL, mark TEXT NOT NULL, PRIMARY KEY (run, mark))",
)


class JournalError(PlanrunError):
    pass


def too_new(path: Path) -> JournalError:
    return JournalError(
        f"{path} was written by a newer planrun, and is left untouched. Upgrade planrun."
    )


def damaged(path: Path, why: object) -> JournalError:
    return JournalError(
        f"The journal {path} is damaged ({why}). Accepted work is safe on the `planrun/*` "
        "branches, and unfinished work under `refs/planrun/`. Restore the file from a backup, or "
        "move it aside, merge the run's branch, and run the plan again."
    )


def is_blank(connection: sqlite3.Connection, path: Path, version: int) -> bool:
    """Whether the file has no tables yet. Refuses one whose schema is newer than `version`."""
    found: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if found > version:
        raise too_new(path)
    return found == 0


def create_tables(connection: sqlite3.Connection, schema: Sequence[str], version: int) -> None:
    for statement in (*schema, f"PRAGMA user_version = {version}"):
        connection.execute(statement)


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        with self._explained():
            private_folder(path.parent)
            self._connection = sqlite3.connect(
                path, timeout=60, isolation_level=None, check_same_thread=False
            )
            try:
                blank = is_blank(self._connection, path, SCHEMA_VERSION)
            except JournalError:
                self.close()
                raise
            # The rollback journal stays: WAL can corrupt with several writers before 3.51.3.
            # Making and deleting its file for each commit would take longer than the commit.
            self.query("PRAGMA journal_mode = PERSIST")
            for pragma in DURABLE:
                self.query(pragma)
            if blank:
                with self.transaction():
                    # Another process may have made the tables meanwhile.
                    if is_blank(self._connection, path, SCHEMA_VERSION):
                        create_tables(self._connection, _SCHEMA, SCHEMA_VERSION)

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        with self._explained():
            return self._connection.execute(sql, parameters).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self._connection.in_transaction:
            yield
            return
        self.query("BEGIN IMMEDIATE")
        with self._connection:  # Rolls back after any exception.
            yield
            self.query("COMMIT")

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:
            # Its statements are fixed, so an error in one means that a table or column is gone.
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_ERROR:
                raise damaged(self.path, error) from error
            raise JournalError(
                f"The journal {self.path} cannot be used: {error}. If the disk is full or "
                f"read-only, mend that, then {Advice.RESUME}"
            ) from error
        except sqlite3.DatabaseError as error:
            raise damaged(self.path, error) from error
