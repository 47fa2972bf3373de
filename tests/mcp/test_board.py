"""The board's rules, through the service and the command line."""

import json
import sqlite3
from contextlib import closing

import pytest

from planrun.errors import PlanrunError
from planrun.service.chat.board import user
from planrun.service.chat.board.agent import AgentBoard, BoardTaskUpdate


@pytest.fixture
def builder(tmp_path):
    return AgentBoard(tmp_path, "builder")


def test_reading_creates_nothing(tmp_path, builder):
    assert (user.board_view(tmp_path).agents, user.audit_log(tmp_path)) == ((), [])
    assert builder.view().tasks == ()
    assert user.board_view(tmp_path) == user.board_view(tmp_path)
    with pytest.raises(PlanrunError, match="no task 1"):
        user.confirm_board_task(tmp_path, 1)
    assert list(tmp_path.iterdir()) == []


def test_every_change_shows_on_the_board_and_is_in_the_log(tmp_path, builder):
    views = [user.board_view(tmp_path)]
    for change in (
        lambda: builder.create(BoardTaskUpdate("Migrate", must_confirm=True)),
        lambda: user.confirm_board_task(tmp_path, 1),
        lambda: builder.update(1, BoardTaskUpdate(blocker="No key")),
        lambda: builder.tell("tester", "Half way"),
        lambda: builder.discard(1),
    ):
        change()
        views.append(user.board_view(tmp_path))
    assert len(set(map(repr, views))) == 6
    assert [(each.action, json.loads(each.changes)) for each in user.audit_log(tmp_path)] == [
        ("created", {"title": "Migrate", "must_confirm": True}),
        ("confirmed by the user", {"confirmed": True}),
        ("updated", {"state": "blocked", "blocker": "No key"}),
        ("message", {"to": "tester", "text": "Half way"}),
        ("discarded", {"state": "discarded"}),
    ]


@pytest.mark.parametrize("state", ["in_progress", "done"])
def test_a_task_cannot_start_before_its_dependencies_are_done(builder, state):
    builder.create(BoardTaskUpdate("First"))
    assert builder.create(BoardTaskUpdate("Second", depends_on=[1])).label == "waiting for 1"
    with pytest.raises(PlanrunError, match=r"1 \(pending\)"):
        builder.update(2, BoardTaskUpdate(state=state))
    builder.discard(1)
    with pytest.raises(PlanrunError, match=r"1 \(discarded\)"):
        builder.update(2, BoardTaskUpdate(state=state))
    builder.update(1, BoardTaskUpdate(state="done"))
    assert builder.update(2, BoardTaskUpdate(state=state)).state == state
    builder.create(BoardTaskUpdate("Third"))
    with pytest.raises(PlanrunError, match=r"3 \(pending\)"):
        builder.update(2, BoardTaskUpdate(depends_on=[1, 3]))


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        (BoardTaskUpdate(title=" \n"), "title is empty"),
        (BoardTaskUpdate(title="x" * 2001), "limit of 2,000"),
        (BoardTaskUpdate(depends_on=[1]), "wait for each other"),
        (BoardTaskUpdate(depends_on=[2]), "wait for each other"),
        (BoardTaskUpdate(depends_on=[10**30]), "has no task"),
        (BoardTaskUpdate(state="blocked"), "needs a `blocker`"),
        (BoardTaskUpdate(state="done", blocker="No key"), "cannot be done"),
        (BoardTaskUpdate(plan="../elsewhere.md"), "not in the project"),
    ],
)
def test_a_bad_change_is_refused_whole(tmp_path, builder, changes, said):
    builder.create(BoardTaskUpdate("First"))
    builder.create(BoardTaskUpdate("Second", depends_on=[1]))
    before = user.board_view(tmp_path), user.audit_log(tmp_path)
    with pytest.raises(PlanrunError, match=said):
        builder.update(1, changes)
    assert (user.board_view(tmp_path), user.audit_log(tmp_path)) == before


def test_a_discarded_task_is_hidden_and_can_come_back(builder):
    builder.create(BoardTaskUpdate("First", blocker="No key"))
    builder.discard(1)
    assert builder.view().tasks == ()
    assert [task.state for task in builder.view(discarded=True).tasks] == ["discarded"]
    assert builder.update(1, BoardTaskUpdate(state="blocked")).blocker == "No key"
    assert builder.update(1, BoardTaskUpdate(blocker="")).state == "pending"


def test_an_agent_has_only_its_own_list(tmp_path, builder):
    builder.create(BoardTaskUpdate("Mine"))
    builder.tell("tester", "Ready for you")
    tester = AgentBoard(tmp_path, "tester")
    assert tester.view().tasks == builder.view().messages == ()
    assert [(m.sender, m.text) for m in tester.view().messages] == [("builder", "Ready for you")]
    for reach in (
        lambda: tester.update(1, BoardTaskUpdate(state="done")),
        lambda: tester.discard(1),
        lambda: tester.create(BoardTaskUpdate("After", depends_on=[1])),
    ):
        with pytest.raises(PlanrunError, match="Your list has no task 1"):
            reach()


def test_a_confirmation_is_for_one_exact_task(tmp_path, builder):
    shown = builder.create(BoardTaskUpdate("Drop the test table", must_confirm=True))
    for way_round in (BoardTaskUpdate(state="in_progress"), BoardTaskUpdate(must_confirm=False)):
        with pytest.raises(PlanrunError, match="planrun confirm 1"):
            builder.update(1, way_round)
    builder.update(1, BoardTaskUpdate("Drop one table"))
    with pytest.raises(PlanrunError, match="changed since you saw it"):
        user.confirm_board_task(tmp_path, 1, shown.subject)
    user.confirm_board_task(tmp_path, 1)
    with pytest.raises(PlanrunError, match="until the user has confirmed"):
        builder.update(1, BoardTaskUpdate("Drop every table", state="in_progress"))
    assert builder.update(1, BoardTaskUpdate(state="done")).state == "done"
    assert builder.update(1, BoardTaskUpdate(state="pending")).needs_confirmation


def test_the_user_sees_every_list_and_a_worker_cannot_confirm(project):
    (project.root / "src").mkdir()
    builder = AgentBoard(project.root / "src", "builder")
    builder.create(
        BoardTaskUpdate("Ship\n\x1b[2Jit", risk="high", plan="PLAN.md", must_confirm=True)
    )
    AgentBoard(project.root, "tester").create(BoardTaskUpdate("Test", blocker="No device"))
    assert "may not confirm" in project.planrun("confirm", "1", env={"PLANRUN_RUN": "r"}, code=2)
    assert project.planrun("board").splitlines() == [
        "builder",
        "  1  Ship it  [needs confirmation; high risk; plan PLAN.md]",
        "    Next: planrun confirm 1",
        "tester",
        "  2  Test  [blocked: No device]",
    ]
    project.planrun("confirm", "1")
    assert builder.update(1, BoardTaskUpdate(state="in_progress")).label == "in progress"
    log = project.planrun("board", "--log", "--agent", "builder")
    assert "builder: task 1 confirmed by the user" in log
    assert "tester" not in log
    assert project.is_clean()


@pytest.mark.parametrize("said", ["newer planrun", "move it aside"])
def test_a_newer_or_damaged_board_is_refused_untouched(tmp_path, builder, said):
    builder.create(BoardTaskUpdate("First"))
    path = tmp_path / ".planrun/board/board.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 2")
    if said == "move it aside":
        path.write_bytes(b"not a database" * 100)
    before = path.read_bytes()
    for use in (builder.view, lambda: builder.create(BoardTaskUpdate("Second"))):
        with pytest.raises(PlanrunError, match=said):
            use()
    with pytest.raises(PlanrunError, match=said):
        user.board_view(tmp_path)
    assert path.read_bytes() == before
