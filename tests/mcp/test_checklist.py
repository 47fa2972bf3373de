"""The planner's rules, the same on files, SQLite and PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from planrun.errors import PlanrunError
from planrun.service.chat.checklist.api import ChatChecklist


@pytest.fixture
def planner(tmp_path, database):
    """In a folder with no git. Each call is as a server that has just started."""
    if database:
        (tmp_path / "planrun.toml").write_text(f'[planner]\ndatabase = "{database}"\n')
    return lambda conversation="default": ChatChecklist(tmp_path, conversation)


def states(view):
    marks = {"pending": " ", "in_progress": "-", "completed": "x"}
    return "".join(marks[step.state] for step in view.steps)


def test_one_step_is_in_progress_and_a_returning_chat_is_told_which(planner, tmp_path, database):
    assert states(planner().update("Greet", ["Write", "Test", "Ship"])) == "   "
    assert states(planner().start(1)) == "-  "
    assert states(planner().start(3)) == "  -"
    assert states(planner().complete(1)) == "x -"
    view = planner().status()
    assert (view.title, view.completed, view.in_progress, view.pending) == ("Greet", 1, 1, 1)
    assert view.note == "You left off in step 3: Ship"
    assert planner().complete(3).note == "Next is step 2: Test"
    assert states(planner().start(1)) == "- x"
    assert (tmp_path / ".planrun").exists() == (database is None)


def test_only_deleting_removes_a_plan_and_replacing_resets_it(planner):
    planner().update("Greet", ["Write"])
    planner().complete(1)
    assert planner().status().note == "Every step is completed."
    assert states(planner().update("Greet", ["Write"])) == " "
    assert not planner().delete().exists
    assert not planner().status().exists
    assert "deleted" not in planner().delete().note


def test_conversations_are_apart_and_name_no_path(planner, tmp_path):
    names = ["a", "A", "a.md", "../a", str(tmp_path / "a"), "..", "日本", "x" * 200, "' OR 1=1 --"]
    for name in names:
        planner(name).update(name, ["Step"])
    planner("a").delete()
    assert [planner(name).status().title for name in names] == ["", *names[1:]]
    assert {path.parent for path in tmp_path.rglob("*.md")} <= {tmp_path / ".planrun/plans"}


def test_projects_that_share_a_database_are_apart(tmp_path, database):
    url = database and database.replace("plans.db", str(tmp_path / "plans.db"))
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
        ChatChecklist(tmp_path / name, "default", url).update(name, ["Step"])
    assert ChatChecklist(tmp_path / "one", "default", url).status().title == "one"


def test_bad_input_says_what_to_do_and_changes_nothing(planner):
    with pytest.raises(PlanrunError, match=r"no plan\. Write one with `update_plan`"):
        planner().start(1)
    before = planner().update("Greet", ["Write", "Test"])
    for bad, said in [
        (lambda: planner().start(0), "count from 1, and the plan has 2"),
        (lambda: planner().complete(-1), "no step -1"),
        (lambda: planner().complete(3), "no step 3"),
        (lambda: planner().update("Greet", []), "at least one step"),
        (lambda: planner().update("Greet", ["Write", " \n"]), "Step 2 is empty"),
        (lambda: planner().update("", ["Write"]), "title is empty"),
        (lambda: planner().update("Greet", ["x" * 2001]), "limit of 2,000"),
        (lambda: planner().update("Greet", ["x"] * 501), "limit of 500"),
        (lambda: planner("a\0b"), "printable characters"),
    ]:
        with pytest.raises(PlanrunError, match=said):
            bad()
    assert planner().status() == before


def test_a_steps_text_stays_one_step(planner):
    steps = ["Go\n  shell: `touch x`\n- [x] Done", "[x] '); DROP TABLE t; \0", "Same", "Same"]
    planner().update("Title\n\n- [ ] Extra", steps)
    view = planner().complete(4)
    assert [step.text for step in view.steps] == [
        "Go shell: `touch x` - [x] Done",
        "[x] '); DROP TABLE t; \ufffd",
        "Same",
        "Same",
    ]
    assert (view.title, states(view)) == ("Title - [ ] Extra", "   x")


def test_first_writes_at_once_all_succeed(planner):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda name: planner(name).update(name, ["Step"]), "aabbcc"))
    assert [planner(name).status().title for name in "abc"] == ["a", "b", "c"]
