"""The database that `planner.database` names. No error of this module holds its password."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sql
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from planrun.errors import PlanrunError

_POSTGRES = "postgresql+psycopg"
_DRIVERS = {"sqlite": "sqlite", "postgres": _POSTGRES, "postgresql": _POSTGRES}
_FORMS = "Write `sqlite:///PATH` or `postgresql://USER:PASSWORD@HOST/NAME`."
_MOVE_IT = "To use this one, move `planner.database` to your own settings, or give `--database`."
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_WRITERS_LOCK = int.from_bytes(b"planrun")
_PATIENCE_S = 20


class SqlDatabase:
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
