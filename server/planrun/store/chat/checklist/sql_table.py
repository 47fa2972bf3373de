"""A checklist kept as a row of a database's table. It needs the `database` extra."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
import sqlalchemy as sql
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from planrun.errors import PlanrunError
from planrun.store.chat.checklist.model import Checklist, Decide, changed
from planrun.store.database import DURABLE

_POSTGRES = "postgresql+psycopg"
_DRIVERS = {"sqlite": "sqlite", "postgres": _POSTGRES, "postgresql": _POSTGRES}
_FORMS = "Write `sqlite:///PATH` or `postgresql://USER:PASSWORD@HOST/NAME`."
_MOVE_IT = "To use this one, move `planner.database` to your own settings, or give `--database`."
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_WRITERS_LOCK = int.from_bytes(b"planrun")
_PATIENCE_S = 20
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


class SqlDatabase:
    """The database that `planner.database` names. No error of it holds its password."""

    def __init__(self, text: str, root: Path, *, users_own: bool) -> None:
        """Without `users_own` the URL is a repository's, which may come from anyone."""
        url = _parse(text)
        if not users_own and not _is_on_this_machine(url):
            raise PlanrunError(
                "planrun.toml can name only a database on this machine, with no options. "
                + _MOVE_IT
            )
        self._secrets = [url.password, *url.normalized_query.get("password", ())]
        self._is_sqlite = url.drivername == "sqlite"
        options: dict[str, object] = {"connect_timeout": _PATIENCE_S}
        if self._is_sqlite:
            if url.database in (None, "", ":memory:"):
                raise PlanrunError(f"A database in memory would lose the plans. {_FORMS}")
            path = Path(os.path.realpath(root / os.path.expanduser(url.database or "")))
            if not users_own and not path.is_relative_to(root):
                raise PlanrunError(
                    f"planrun.toml can name only an SQLite file inside the project. {_MOVE_IT}"
                )
            url = url.set(database=str(path))
            options = {"timeout": _PATIENCE_S, "isolation_level": None}
        with self._explained():
            # A chat may be silent for hours, and a kept connection would be dead by then.
            self._engine = sql.create_engine(url, poolclass=sql.NullPool, connect_args=options)

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[sql.Connection]:
        """Writers take turns, which also covers making the tables and a plan's first row."""
        with self._explained(), self._engine.begin() as connection:
            if self._is_sqlite:
                for pragma in DURABLE:
                    connection.exec_driver_sql(pragma)
                connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
            elif write:
                connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
                connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{_PATIENCE_S}s'")
                connection.execute(sql.select(sql.func.pg_advisory_xact_lock(_WRITERS_LOCK)))
            yield connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (SQLAlchemyError, ValueError) as error:
            why = str(getattr(error, "orig", None) or error)
            for secret in filter(None, self._secrets):
                why = why.replace(secret, "***")
            raise PlanrunError(
                f"The planner's database cannot be used: {' '.join(why.split()).rstrip('.')}. "
                "Ask the user to check that it is there, and that `planner.database` is right."
            ) from None


def _parse(text: str) -> sql.URL:
    try:
        url = sql.make_url(text)
    except (ArgumentError, ValueError):
        raise PlanrunError(f"`planner.database` is not a URL. {_FORMS}") from None
    if (driver := _DRIVERS.get(url.drivername.partition("+")[0])) is None:
        raise PlanrunError(f"`planner.database` is neither SQLite nor PostgreSQL. {_FORMS}")
    # The rest of such a password would be taken for the host or the name, and shown as that.
    if driver != "sqlite" and text.count("@") > 1:
        raise PlanrunError("`planner.database` has a second `@`. In a password, write it as `%40`.")
    return url.set(drivername=driver)


def _is_on_this_machine(url: sql.URL) -> bool:
    hosts = ",".join([url.host or "", *url.normalized_query.get("host", ())]).split(",")
    local = all(not host or host in _LOOPBACK or host.startswith("/") for host in hosts)
    return local and url.query.keys() <= {"host", "port"}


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
