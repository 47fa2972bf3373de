"""What earlier versions stored must always open. Never regenerate the files in `formats/`."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sql

from planrun.errors import PlanrunError
from planrun.service.chat.board import user
from planrun.service.chat.board.agent import AgentBoard, BoardTaskUpdate
from planrun.service.chat.checklist.api import ChatChecklist

FORMATS = Path(__file__).parent / "formats"
on_databases = pytest.mark.parametrize("database", ["sqlite", "postgres"], indirect=True)


def restore(name, path):
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript((FORMATS / name).read_text())


def execute(root, url, *statements):
    """Gives the rows of the table of plans."""
    url = url.replace("sqlite:///", f"sqlite:///{root}/").replace("ql://", "ql+psycopg://")
    with sql.create_engine(url, poolclass=sql.NullPool).begin() as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)
        return connection.exec_driver_sql("SELECT * FROM planrun_plans").all()


def test_a_board_of_schema_1(tmp_path):
    restore("board-1.sql", tmp_path / ".planrun/board/board.db")
    builder, tester = user.board_view(tmp_path, discarded=True).agents
    assert [str(task) for task in (*builder.tasks, *tester.tasks)] == [
        "1  Migrate  [done; high risk; plan PLAN.md]",
        "2  Deploy  [blocked: No key]",
        "3  Measure  [discarded]",
    ]
    assert [(m.sender, m.text) for m in tester.messages] == [("builder", "Migrated")]
    assert AgentBoard(tmp_path, "builder").update(2, BoardTaskUpdate(state="done")).depends_on == (
        1,
    )
    assert len(user.audit_log(tmp_path)) == 8


def test_a_ledger_of_schema_1(tmp_path):
    restore("ledger-1.sql", tmp_path / ".planrun/planner/ledger.db")
    path = tmp_path / ".planrun/plans/default.md"
    path.parent.mkdir()
    path.write_text("# Earlier\n\n- [x] Nod\n")
    ChatChecklist(tmp_path, "default").start(2)
    assert path.read_text() == "# Greet\n\n- [x] Write\n- [-] Test\n"
    assert not (tmp_path / ".planrun/planner/earlier").exists()


@on_databases
def test_a_table_of_schema_1(tmp_path, database):
    script = (FORMATS / "plans-1.sql").read_text().replace("/project", str(tmp_path))
    execute(tmp_path, database, *script.strip().split(";\n"))
    view = ChatChecklist(tmp_path, "default", database).complete(3)
    assert (view.title, view.completed, view.note) == ("Greet", 2, "You left off in step 2: Test")


@on_databases
def test_a_newer_table_is_refused_untouched(tmp_path, database):
    planner = ChatChecklist(tmp_path, "default", database)
    planner.update("Greet", ["Write"])
    before = execute(tmp_path, database, "UPDATE planrun_schema SET version = 2")
    for use in (planner.status, planner.delete, lambda: planner.update("Other", ["Step"])):
        with pytest.raises(PlanrunError, match="newer planrun"):
            use()
    assert execute(tmp_path, database) == before


@pytest.mark.parametrize(
    "body",
    ["{", "[]", '{"title": 3}', '{"title": "A", "depends_on": [9]}', '{"title": "A", "due": 1}'],
)
def test_a_damaged_record_says_what_to_do(tmp_path, body):
    planner = ChatChecklist(tmp_path, "default")
    for sample, name, table, use in (
        ("board-1.sql", "board/board.db", "tasks", lambda: user.board_view(tmp_path)),
        ("ledger-1.sql", "planner/ledger.db", "owed", planner.status),
    ):
        restore(sample, tmp_path / ".planrun" / name)
        with closing(sqlite3.connect(tmp_path / ".planrun" / name)) as connection, connection:
            connection.execute(f"UPDATE {table} SET body = ?", (body,))
        with pytest.raises(PlanrunError, match=r"a record is unreadable.*move it aside"):
            use()


def test_a_damaged_row_says_what_to_do(tmp_path):
    url = "sqlite:///plans.db"
    ChatChecklist(tmp_path, "default", url).update("Greet", ["Write"])
    execute(tmp_path, url, "UPDATE planrun_plans SET steps = replace(steps, 'pending', 'soon')")
    with pytest.raises(PlanrunError, match="is damaged"):
        ChatChecklist(tmp_path, "default", url).status()
