"""An approval is for one exact thing, and the person sees all of it. So it is with an undo."""

import asyncio
from pathlib import Path

import pytest
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

from tests.lsp.editor import Editor, eventually
from tests.lsp.test_overview import Lister, ask
from tests.support.project import tasks

DISGUISED = "# list files\ntouch x \u202e\x1b[2K\u200b"
SHOWN = "# list files\ntouch x <U+202E><U+001B>[2K<U+200B>"


async def needs(lister, count):
    await eventually(lambda: lister.overview and len(lister.overview.needs) == count, "it asks")
    return lister.overview.needs


def offer(need, title):
    """The command and the argument of one of its buttons."""
    [action] = [each for each in need.actions if each.title.startswith(title)]
    return action.command, action.arguments[0]._asdict()


def confirmation(editor, command, argument):
    return ask(editor, "confirmation", command=command, **argument)


def last_opened(editor):
    return Path(to_fs_path(editor.client.shown_documents[-1].uri)).read_text()


async def test_each_request_has_its_own_whole_changes_and_one_answer(project, open_plan):
    long = "".join(f"line {number}\n" for number in range(21_000))
    edits = [{"edit": "one", "text": long}, {"edit": "two", "text": "2\r\n" + "more\n" * 30}]
    project.acp_agent([{"together": edits}], 'approval = "ask"')
    plan = await open_plan(tasks("check: `true`"))
    editor, lister = plan.editor, Lister(plan.editor)
    await plan.execute("run")
    one, two = sorted(await needs(lister, 2), key=lambda need: need.reason)

    shown = [await ask(editor, "changes", **offer(need, "Changes")[1]) for need in (one, two)]
    assert [[file.path for file in each.files] for each in shown] == [["one"], ["two"]]
    assert shown[0].files[0].after.text.endswith(long)
    assert shown[1].subject == offer(two, "Approve")[1]["subject"]
    assert "+line 0\n" in one.detail and "more characters" in one.detail.splitlines()[-1]
    assert "+2<U+000D>\n" + "+more\n" * 30 in two.detail
    assert (await confirmation(editor, *offer(two, "Approve"))).kind == "changes"
    everything = (await confirmation(editor, *offer(two, "Allow all"))).detail
    assert "+line 20999" in everything and "+2<U+000D>" in everything
    await editor.execute(*offer(two, "Changes"))
    await eventually(lambda: editor.client.shown_documents, "it is opened")
    assert "+++ two" in last_opened(editor)

    await asyncio.gather(*(editor.execute(*offer(two, "Approve")) for _ in range(2)))
    await editor.execute(*offer(two, "Approve"))
    assert project.decisions()[0].endswith("/two") and len(project.decisions()) == 1
    with pytest.raises(JsonRpcException, match="already been answered"):
        await ask(editor, "changes", **offer(two, "Changes")[1])


async def test_a_command_is_shown_first_unless_one_short_line_has_it_all(project, open_plan):
    long = f"echo {'a' * 700}; touch y"
    elsewhere = {"kind": "execute", "rawInput": {"command": "ls", "cwd": "sub"}}
    steps = [{"run": DISGUISED}, {"run": long}, {"run": "touch z"}, {"ask": elsewhere}]
    project.acp_agent([{"together": steps}], 'approval = "ask"')
    plan = await open_plan(tasks("check: `true`"))
    editor, lister = plan.editor, Lister(plan.editor)
    await plan.execute("run")
    folder, disguised, cut, short = sorted(await needs(lister, 4), key=lambda need: need.reason)

    assert short.command == "touch z"
    assert folder.reason == "It asks to run in sub: ls"
    assert disguised.reason.startswith("It asks to run: # list files⏎ touch x <U+202E>")
    assert disguised.detail.endswith(SHOWN.replace("\n", "⏎\n")) and cut.detail.endswith(long)
    for title in ("Approve", "Always allow"):
        assert (await confirmation(editor, *offer(disguised, title))).detail.endswith(SHOWN)
        assert (await confirmation(editor, *offer(cut, title))).detail.endswith(long)
        assert await confirmation(editor, *offer(short, title)) is None
    unseen = await confirmation(editor, "planrun.approve", {"uri": plan.uri, "task": "1"})
    assert unseen.argument.subject == plan.state.tasks[0].actions[0].arguments[0].subject
    assert "touch x <U+202E>" in project.planrun("status")


async def test_the_reviewers_request_can_be_read_and_answered(project, open_plan):
    fetch = {"kind": "fetch", "title": "Fetch", "rawInput": {"prompt": "read the docs"}}
    project.acp_agent(
        {"developer": [{"sh": "touch a"}], "reviewer": [{"ask": fetch}]}, 'approval = "ask"'
    )
    project.user_settings_edit('review = "off"', "")
    plan = await open_plan(tasks("check: `test -e a`"))
    editor, lister = plan.editor, Lister(plan.editor)
    await plan.execute("run")
    [need] = await needs(lister, 1)

    [file] = (await ask(editor, "changes", **offer(need, "Changes")[1])).files
    assert "read the docs" in file.after.text
    found = await confirmation(editor, *offer(need, "Approve"))
    assert found.question.startswith("The reviewer") and "read the docs" in found.detail
    await editor.execute("planrun.approve", found.argument._asdict())
    assert "allowed by Tester" in project.decisions()[0]


async def test_a_diff_says_what_two_texts_would_hide(project, open_plan):
    project.commit({"script": "true\n", "ends": "a\n", "turns": "README.md"})
    work = (
        "chmod +x script; echo false >> script; echo true > new; chmod +x new; touch empty; "
        "printf 'a\\r\\n' > ends; ln -sf README.md turns; printf 'a\\342\\200\\256\\377' > odd"
    )
    plan = await open_plan(tasks(f"confirm: after\nshell: `{work}`"))
    await plan.execute("run")
    await plan.until_run("waiting")

    async def text(side):
        return side and (side.text or await ask(plan.editor, "blob", uri=plan.uri, blob=side.blob))

    changes = await ask(plan.editor, "changes", uri=plan.uri, task="1")
    assert {f.path: (await text(f.before), await text(f.after)) for f in changes.files} == {
        "empty": (None, "An empty file.\n"),
        "ends": ("a\n", "Lines end in CRLF\n\na\n"),
        "new": (None, "File mode 100755\n\ntrue\n"),
        "odd": (None, "a<U+202E>\\xff"),
        "script": ("File mode 100644\n\ntrue\n", "File mode 100755\n\ntrue\nfalse\n"),
        "turns": ("File mode 100644\n", "Symbolic link to README.md\n"),
    }


async def test_a_late_reject_does_not_fall_on_the_next_gate(project, open_plan):
    plan = await open_plan(tasks("confirm: yes\nconfirm: after\nshell: `touch a`"))
    await plan.execute("run")
    await plan.shows("Task 1", "shell · needs approval", "Approve", "Reject", "Skip")
    reject = (await plan.lenses_on("Task 1"))[2]
    await plan.click("Approve", "Task 1")
    await plan.shows("Task 1", "shell · needs approval", "Approve", "Reject", "Changes", "Skip")

    with pytest.raises(JsonRpcException, match="already been answered"):
        await plan.editor.execute(reject.command, *reject.arguments)
    assert project.states() == ["needs_approval"]


async def choose(plan, title, on, answer):
    """Picks a code action, and answers its one question. Gives that question."""
    editor = plan.editor

    async def offered():
        return [each.command for each in await plan.code_actions(on) if each.title == title]

    [command] = await eventually(offered, f"{on} offers {title}")
    editor.asked.clear()
    editor.answers.append(answer)
    await editor.execute(command.command, *command.arguments)
    [asked] = editor.asked
    return asked.message


async def test_a_plain_editor_asks_before_a_long_command_a_rollback_and_a_cancel(
    project, open_plan
):
    gated = "confirm: yes\nshell: `touch b #\u202e`"
    plan = await open_plan(tasks("shell: `touch a`", gated, gated), rich=False)
    await plan.execute("run")
    await plan.until_ticks("x  ")

    assert "\ntouch b #<U+202E>" in await choose(plan, "Approve", "Task 2", "No")
    assert project.states()[1] == "needs_approval"
    await choose(plan, "Approve", "Task 2", "Approve")
    await plan.until_ticks("xx ")

    asked = await choose(plan, "Cancel", "# Plan", None)
    assert "ticks of tasks 1 (Part 1), 2 (Part 2)" in asked and project.view().branch in asked
    asked = await choose(plan, "Roll back", "Task 1", "No")
    assert "1 (Part 1), 2 (Part 2)." in asked and "changes to a, b." in asked
    assert project.view().accepted == 2
    await choose(plan, "Roll back", "Task 2", "Yes")
    await plan.until_ticks("x  ")
    await choose(plan, "Cancel", "# Plan", "Yes")
    await plan.until_ticks("   ")


async def test_an_editor_that_cannot_ask_takes_a_second_choice_for_yes(
    project, open_plan, monkeypatch
):
    def cannot_ask(editor, usual=Editor._capabilities):
        can = usual(editor)
        can.window.show_message = None
        return can

    monkeypatch.setattr(Editor, "_capabilities", cannot_ask)
    plan = await open_plan(tasks("shell: `touch a`"), rich=False)
    await plan.execute("run")
    await plan.until_ticks("x")
    await eventually(lambda: project.view().landed, "it lands")
    plan.save()

    with pytest.raises(JsonRpcException, match="moved on since you were asked"):
        await plan.execute("rollback", task="1", subject="something else")
    await plan.execute("rollback", task="1", confirm=True)
    await eventually(lambda: plan.editor.client.shown_documents, "it is opened")
    assert "reverted on main" in last_opened(plan.editor) and project.files() == ["a"]
    await plan.execute("rollback", task="1", confirm=True)
    assert project.files() == []


async def test_one_click_is_enough_only_beside_the_command(project, open_plan):
    project.acp_agent([{"run": "rm -rf precious"}], 'approval = "ask"\nchecks = ["test -e made"]')
    plan = await open_plan(tasks("check: `true`").replace("Part 1", "A long title " * 50))
    editor, lister = plan.editor, Lister(plan.editor)
    project.commit({"made": ""})
    await plan.execute("run")
    [need] = await needs(lister, 1)
    assert await confirmation(editor, *offer(need, "Approve")) is None
    assert plan.state.prompts[0].message.endswith("rm -rf precious")
    row = [lens.title for lens in plan.state.lenses if lens.line == plan.line_of("Task 1") + 1]
    assert row[1:3] == ["It asks to run: rm -rf precious", "Approve"]
    await plan.execute("cancel")
    await needs(lister, 0)

    # A goal's turn has no line, and its buttons stand above the title.
    goal = {"uri": project.root.as_uri(), "text": "Make it", "check": "test -e more"}
    await editor.execute("planrun.goal", goal)
    [need] = await needs(lister, 1)
    assert "rm -rf precious" in (await confirmation(editor, *offer(need, "Approve"))).detail
