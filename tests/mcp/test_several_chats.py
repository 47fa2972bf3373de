"""Chats in one project keep out of each other's checklists. Each `Chat` is one server's."""

import pytest

from planrun.errors import PlanrunError
from planrun.service.chat.checklist.api import ChatChecklist
from planrun.service.chat.delegation.runs import Delegation
from planrun.service.chat.session import Chat


@pytest.fixture
def start(tmp_path, database):
    url = database and database.replace("plans.db", str(tmp_path / "plans.db"))
    return lambda agent: Chat(tmp_path, "default", agent, url)


def steps(view):
    return [(step.text, step.state == "completed") for step in view.steps]


def copies(root):
    return sorted(path.read_text() for path in root.glob(".planrun/planner/displaced/*/*"))


@pytest.mark.parametrize("second", ["codex", "claude"])
def test_two_chats_that_name_no_conversation_each_have_their_own(start, tmp_path, second):
    a, b = start("claude"), start(second)
    a.checklist(None).update("A", ["a1", "a2"])
    b.checklist(None).update("B", ["b1", "b2"])

    assert steps(a.checklist(None).complete(2)) == [("a1", False), ("a2", True)]
    assert steps(b.checklist(None).status()) == [("b1", False), ("b2", False)]
    assert copies(tmp_path) == []


def test_each_agent_comes_back_to_its_own_and_the_first_to_an_earlier_releases(tmp_path):
    ChatChecklist(tmp_path, "default").update("A", ["a1"])
    a, b = (Chat(tmp_path, "default", agent, None) for agent in ("claude", "codex"))
    assert a.checklist(None).start(1).path == ".planrun/plans/default.md"
    b.checklist(None).update("B", ["b1"])
    a.close()
    b.close()

    for agent, step in (("codex", "b1"), ("claude", "a1")):
        again = Chat(tmp_path, "default", agent, None)
        assert steps(again.checklist(None).complete(1)) == [(step, True)]


def test_a_shared_plan_that_is_replaced_is_kept_and_its_chat_ticks_nothing(start, tmp_path):
    a, b = start("claude"), start("codex")
    a.checklist("same").update("A", ["a1", "a2"])
    a.checklist("same").complete(1)
    assert "is kept as .planrun/" in b.checklist("same").update("B", ["b1", "b2"]).note

    with pytest.raises(PlanrunError, match='The plan is now "B"'):
        a.checklist("same").complete(2)
    a.checklist("same").delete()
    assert copies(tmp_path) == ["# A\n\n- [x] a1\n- [ ] a2\n", "# B\n\n- [ ] b1\n- [ ] b2\n"]


def test_a_chat_that_comes_back_after_another_of_its_agent_must_look_first(start, tmp_path):
    for title in "AB":
        chat = start("claude")
        chat.checklist(None).update(title, ["Step"])
        chat.close()
    back = start("claude")

    with pytest.raises(PlanrunError, match="get_plan_status"):
        back.checklist(None).complete(1)
    assert back.checklist(None).status().title == "B"
    assert back.checklist(None).complete(1).completed == 1
    assert copies(tmp_path) == ["# A\n\n- [ ] Step\n"]


def test_a_step_that_the_user_has_moved_is_not_ticked_by_its_old_number(tmp_path):
    chat = Chat(tmp_path, "default", "claude", None)
    path = tmp_path / chat.checklist(None).update("A", ["a1", "a2"]).path
    path.write_text("# A\n\n- [ ] a1\n- [ ] mine\n- [ ] a2\n")

    # This reads the plan, and does not show it to the chat.
    with pytest.raises(PlanrunError):
        Delegation(tmp_path).run_checklist(chat.checklist(None))
    with pytest.raises(PlanrunError, match="may not be the one that you mean"):
        chat.checklist(None).complete(2)
    assert chat.checklist(None).complete(1).completed == 1
