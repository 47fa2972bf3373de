"""A small SQLite file that several processes share. It is opened for one transaction at a time."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from planrun.errors import PlanrunError
from planrun.store.chat.folders import make_ignored
from planrun.store.database import too_new

Record = TypeVar("Record")


class Unreadable(sqlite3.DatabaseError):
    def __init__(self) -> None:
        super().__init__("a record is unreadable")


def read_record(text: str, kind: type[Record]) -> Record:
    try:
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, TypeError) as error:
        raise Unreadable from error


@dataclass(frozen=True, slots=True)
class SharedFile:
    path: Path
    version: int
    schema: tuple[str, ...]

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Writers take turns. An exception undoes all that this one wrote."""
        make_ignored(self.path.parent)
        with self._transaction(f"{self.path.as_uri()}?mode=rwc", "IMMEDIATE") as connection:
            if self._is_blank(connection):
                self._create_tables(connection)
            yield connection

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Creates nothing: a file that is not there reads as empty tables."""
        if self.path.exists():
            # Not read-only, which could not undo the half-made write of a killed process.
            with self._transaction(f"{self.path.as_uri()}?mode=rw", "DEFERRED") as connection:
                if not self._is_blank(connection):
                    yield connection
                    return
        with self._transaction(":memory:", "DEFERRED") as connection:
            self._create_tables(connection)
            yield connection

    @contextmanager
    def _transaction(self, uri: str, kind: str) -> Iterator[sqlite3.Connection]:
        try:
            connection = sqlite3.connect(uri, uri=True, timeout=60, isolation_level=None)
            with closing(connection):
                connection.row_factory = sqlite3.Row
                connection.execute("PRAGMA synchronous = EXTRA")
                connection.execute(f"BEGIN {kind}")
                yield connection
                connection.execute("COMMIT")
        except sqlite3.DatabaseError as error:
            raise self._unusable(error) from error

    def _unusable(self, why: object) -> PlanrunError:
        return PlanrunError(
            f"{self.path} cannot be used: {why}. If the disk is full or read-only, mend that. "
            "If the file is damaged, restore it from a backup or move it aside."
        )

    def _is_blank(self, connection: sqlite3.Connection) -> bool:
        found: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if found > self.version:
            raise too_new(self.path)
        return found == 0

    def _create_tables(self, connection: sqlite3.Connection) -> None:
        for statement in (*self.schema, f"PRAGMA user_version = {self.version}"):
            connection.execute(statement)
