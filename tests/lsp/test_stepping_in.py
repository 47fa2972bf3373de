"""A person replies, takes a task over, and lands by a pull request, from an editor."""

import json
from pathlib import Path

import pytest
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

from tests.lsp.editor import eventually
from tests.support.forge import install_forge
from tests.support.project import tasks

CHECKED = {"checks": ["true"], "review": "off", "retries": 0}
ASKS = json.dumps({"status": "question", "question": "Which?", "options": ["Red", "Blue"]})


async def test_a_plain_client_replies_with_an_option_or_its_own_text(project, open_plan):
    project.agent(f"[ $PLANRUN_ATTEMPT = 3 ] && touch made || report '{ASKS}'")
    project.run(tasks("", settings=CHECKED), code=3)
    plan = await open_plan(project.read() + "\n", rich=False)

    replies = ("Reply", "Reply: Red", "Reply: Blue")
    await plan.shows("Task 1", "agent · has a question", *replies, "Skip", "Changes")
    with pytest.raises(JsonRpcException, match=r"Which\?"):
        await plan.click("Reply", "Task 1")
    await plan.click("Reply: Blue", "Task 1")
    await eventually(lambda: project.view().tasks[0].attempts == 2, "it goes on")
    project.until("waiting")
    await plan.execute("reply", line=plan.line_of("Task 1") + 1, text="Green")

    await plan.until_ticks("x")
    assert "reply: Blue" in project.prompt("1", 2) and "reply: Green" in project.prompt("1", 3)


async def test_a_task_is_opened_and_submitted_from_its_own_folder(project, start_editor):
    settings = CHECKED | {"setup": ["touch .git-tool"]}
    project.commit({".gitignore": ".git-tool\n"})
    project.run(tasks("shell: `false`", settings=settings), code=1)
    editor = await start_editor(rich=False)

    opened = await editor.open().click("Open", "Task 1")
    folder = Path(to_fs_path(opened["folder"]["uri"]))
    assert any(f"Task 1 is open in {folder}" in message for message in editor.messages)
    [progress] = editor.client.progress_reports.values()
    assert (progress[0].title, progress[-1].kind) == ("Preparing the folder", "end")
    assert any("touch .git-tool" in (each.message or "") for each in progress)

    (folder / "made").touch()
    copy = (await start_editor(root=folder)).open()
    note = "A copy, in the folder of task 1: failed, with you"
    await copy.shows("# Plan", note, "Submit", "Hand back")
    assert await copy.lenses_on("Task 1") == []
    await copy.click("Submit", "# Plan")
    await copy.shows("# Plan", "A copy, in the folder of task 1: checked")
    await eventually(lambda: project.files() == ["made"], "it lands")
    assert copy.ticks == " "


async def test_a_pull_request_is_linked_and_its_merge_is_noticed(project, open_plan):
    forge = install_forge(project)
    text = tasks("shell: `touch a`", settings=CHECKED | {"land": "ask", "ticks": "landed"})
    plan = await open_plan(text)
    project.git("clone", "-q", "--bare", ".", "../remote.git")
    project.git("remote", "add", "origin", "../remote.git")
    await plan.execute("run")
    await plan.until_run("completed")
    [task] = plan.state.tasks
    assert (task.state, task.boxes[0].owed, plan.text) == ("done", True, text)
    with pytest.raises(JsonRpcException, match="no pull request"):
        await plan.execute("browse")

    [offer] = [a for a in await plan.code_actions("# Plan") if a.title == "Open a pull request"]
    await plan.editor.execute(offer.command.command, *offer.command.arguments)
    await plan.click("Show the pull request", "# Plan")
    [shown] = await eventually(lambda: plan.editor.client.shown_documents, "the page opens")
    assert (shown.uri, shown.external) == (forge.requests[0]["url"], True)

    async def labelled(label):
        await eventually(lambda: plan.state.run.label == label, lambda: plan.state.run)

    await labelled("completed, pull request open")
    project.git("-C", "../remote.git", "branch", "-f", "main", project.view().branch)
    project.git("fetch", "-q")
    await labelled("completed, merged, not pulled")
    project.git("merge", "-q", "origin/main")
    await labelled("completed")
