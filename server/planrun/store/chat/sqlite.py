"""A small SQLite file that several processes share. It is opened for one transaction at a time."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from planrun.errors import PlanrunError
from planrun.store.chat.folders import make_ignored
from planrun.store.database import DURABLE, create_tables, is_blank

Record = TypeVar("Record")


class Unreadable(sqlite3.DatabaseError):
    def __init__(self) -> None:
        super().__init__("a record is unreadable")


def read_record(text: str, kind: type[Record]) -> Record:
    try:
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, TypeError) as error:
        raise Unreadable from error


@contextmanager
def open_shared(
    path: Path, schema: tuple[str, ...], version: int, *, write: bool
) -> Iterator[sqlite3.Connection]:
    """One transaction. Writers take turns, and an exception undoes all that this one wrote.

    A reader creates nothing: a file that is not there reads as empty tables.
    """
    if write:
        make_ignored(path.parent)
    if write or path.exists():
        # Never read-only, which could not undo the half-made write of a killed process.
        uri = f"{path.as_uri()}?mode={'rwc' if write else 'rw'}"
        with _transaction(path, uri, write) as connection:
            blank = is_blank(connection, path, version)
            if write and blank:
                create_tables(connection, schema, version)
            if write or not blank:
                yield connection
                return
    with _transaction(path, ":memory:", write) as connection:
        create_tables(connection, schema, version)
        yield connection


@contextmanager
def _transaction(path: Path, uri: str, write: bool) -> Iterator[sqlite3.Connection]:
    try:
        connection = sqlite3.connect(uri, uri=True, timeout=60, isolation_level=None)
        with closing(connection):
            connection.row_factory = sqlite3.Row
            for pragma in DURABLE:
                connection.execute(pragma)
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield connection
            connection.execute("COMMIT")
    except sqlite3.DatabaseError as error:
        raise PlanrunError(
            f"{path} cannot be used: {error}. If the disk is full or read-only, mend that. "
            "If the file is damaged, restore it from a backup or move it aside."
        ) from error
