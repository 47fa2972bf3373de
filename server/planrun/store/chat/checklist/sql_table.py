"""A checklist kept as a row of a database's table. It needs the `database` extra."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import sqlalchemy as sql

from planrun.errors import PlanrunError
from planrun.store.chat.checklist.model import Checklist, Decide, changed
from planrun.store.chat.checklist.sql_connection import SqlDatabase

SCHEMA_VERSION = 1

_TABLES = sql.MetaData()
_SCHEMA = sql.Table(
    "planrun_schema",
    _TABLES,
    sql.Column("name", sql.Text, primary_key=True),
    sql.Column("version", sql.Integer, nullable=False),
)
_PLANS = sql.Table(
    "planrun_plans",
    _TABLES,
    sql.Column("project", sql.Text, primary_key=True),
    sql.Column("conversation", sql.Text, primary_key=True),
    sql.Column("title", sql.Text, nullable=False),
    sql.Column("steps", sql.Text, nullable=False),
)


class ChecklistRow:
    def __init__(self, database: SqlDatabase, root: Path, conversation: str) -> None:
        self._database = database
        # One database may serve many projects, and each of them has a conversation `default`.
        project = os.fsencode(root).decode("utf-8", "backslashreplace")
        self._key = {"project": project, "conversation": conversation}

    def read(self) -> Checklist | None:
        with self._database.transaction(write=False) as connection:
            return self._select(connection) if self._has_tables(connection) else None

    def change(self, decide: Decide) -> Checklist:
        with self._writing() as connection:
            before = self._select(connection)
            after = changed(before, decide(before))
            steps = [{"text": text, "state": state} for text, state in after.steps]
            row = {**self._key, "title": after.title, "steps": json.dumps(steps)}
            statement = _PLANS.update().filter_by(**self._key) if before else _PLANS.insert()
            connection.execute(statement.values(row))
        return after

    def delete(self) -> None:
        with self._writing() as connection:
            connection.execute(_PLANS.delete().filter_by(**self._key))

    @contextmanager
    def _writing(self) -> Iterator[sql.Connection]:
        with self._database.transaction(write=True) as connection:
            if not self._has_tables(connection):
                _TABLES.create_all(connection, checkfirst=False)
                connection.execute(_SCHEMA.insert().values(name="plans", version=SCHEMA_VERSION))
            yield connection

    def _has_tables(self, connection: sql.Connection) -> bool:
        if not sql.inspect(connection).has_table(_SCHEMA.name):
            return False
        version = connection.scalar(sql.select(_SCHEMA.c.version).filter_by(name="plans"))
        if version != SCHEMA_VERSION:
            raise PlanrunError(
                "The plans in `planner.database` were written by a newer planrun, and are left "
                "untouched. Upgrade planrun."
            )
        return True

    def _select(self, connection: sql.Connection) -> Checklist | None:
        row = connection.execute(_PLANS.select().filter_by(**self._key)).first()
        if row is None:
            return None
        try:
            pairs = [(step["text"], step["state"]) for step in json.loads(row.steps)]
            return msgspec.convert({"title": row.title, "steps": pairs}, Checklist)
        except (ValueError, KeyError, TypeError, msgspec.ValidationError):
            raise PlanrunError(
                f"This conversation's row of `{_PLANS.name}` is damaged. Ask the user to mend it."
            ) from None
