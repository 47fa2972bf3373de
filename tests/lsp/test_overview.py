"""What the server gives a client that lists plans, compares files and offers remedies."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from planrun.service.chat.board.agent import AgentBoard, BoardTaskUpdate
from planrun.service.runs.diff import files_in_request
from tests.lsp.editor import eventually
from tests.support.project import held_until, tasks


class Lister:
    """Listens as the sidebar does."""

    def __init__(self, editor):
        self.editor, self.overview = editor, None
        editor.client.feature("planrun/overview")(lambda params: setattr(self, "overview", params))
        self.follow()

    def follow(self, *paths):
        uris = [path.as_uri() for path in paths]
        self.editor.client.protocol.notify("planrun/follow", {"uris": uris})

    async def lists(self, *wanted):
        def listed():
            plans = self.overview.plans if self.overview and self.overview.complete else ()
            return tuple(f"{plan.place}: {plan.label}" for plan in plans)

        await eventually(lambda: listed() == wanted, lambda: f"{wanted} are listed: {listed()}")


def ask(editor, method, **params):
    return editor.client.protocol.send_request_async(f"planrun/{method}", params)


async def test_plans_are_listed_by_urgency_and_followed_while_closed(project, start_editor):
    boxes = "# Plan\n\n- [x] One\n- [-] Two\n"
    project.commit(
        {".gitignore": "vendor/\n.planrun/\n", "z/PLAN.md": tasks("confirm: yes\nshell: `true`")}
    )
    unlisted = ("vendor/PLAN.md", "plans/completed/old.md", "README.md")
    project.write(dict.fromkeys((".planrun/plans/chat.md", "inner/TODO.md", *unlisted), boxes))
    project.git("init", "-q", "inner")
    project.planrun("run", "z/PLAN.md", code=3)
    editor = await start_editor()
    lister = Lister(editor)

    idle = (".planrun/plans/chat.md: in progress", "inner/TODO.md: in progress")
    await lister.lists("z/PLAN.md: waiting", *idle)
    [need] = lister.overview.needs
    assert (need.headline, need.actions[0].title) == ("Task 1 needs approval", "Approve")
    assert len(editor.plans) == 1

    lister.follow(project.root / "inner" / "TODO.md")
    await eventually(lambda: len(editor.plans) == 2, "the followed plan has its tasks")
    followed = next(plan for plan in editor.plans if plan.run is None)
    assert [task.label for task in followed.tasks] == ["ticked, not verified", "in progress"]

    project.edit("[-]", "[x]", ".planrun/plans/chat.md")
    editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams(changes=[]))
    await lister.lists("z/PLAN.md: waiting", idle[1], ".planrun/plans/chat.md: all ticked")


async def test_an_untrusted_workspace_lists_plans_and_nothing_else(project, start_editor):
    project.run(tasks("confirm: yes\nshell: `true`"), code=3)
    AgentBoard(project.root, "writer").create(BoardTaskUpdate(title="Write", must_confirm=True))
    editor = await start_editor(trusted=False)

    await Lister(editor).lists("PLAN.md: not started")
    uri = (project.root / "PLAN.md").as_uri()
    for method in ("changes", "log", "agents"):
        with pytest.raises(JsonRpcException, match="not trusted"):
            await ask(editor, method, uri=uri)
    with pytest.raises(JsonRpcException, match="not trusted"):
        await editor.execute("planrun.confirm", {"uri": project.root.as_uri(), "task": 1})


async def test_changes_show_every_kind_of_file_and_name_their_gate(project, open_plan):
    project.commit({"gone": "old\n", "script": "true\n"})
    work = "rm gone; chmod +x script; printf 'a\\0b' > binary; echo more >> README.md"
    plan = await open_plan(tasks(f"confirm: after\nshell: `{work}`"))
    await plan.execute("run")
    await plan.until_run("waiting")

    async def text(side):
        return side and (side.text or await ask(plan.editor, "blob", uri=plan.uri, blob=side.blob))

    changes = await ask(plan.editor, "changes", uri=plan.uri, task="1")
    files = {file.path: (await text(file.before), await text(file.after)) for file in changes.files}
    assert files.pop("binary")[1].startswith("A binary file of 3 bytes")
    assert files == {
        "README.md": ("# Project\n", "# Project\nmore\n"),
        "gone": ("old\n", None),
        "script": ("File mode 100644\n", "File mode 100755\n"),
    }
    with pytest.raises(JsonRpcException, match="not the id of a file"):
        await ask(plan.editor, "blob", uri=plan.uri, blob="--batch")

    await plan.execute("approve", task="1", subject=changes.subject)
    await plan.until_run("completed")
    whole = await ask(plan.editor, "changes", uri=plan.uri)
    assert (whole.subject, len(whole.files)) == (None, 5)


def test_an_edit_that_an_agent_asks_for_has_two_sides():
    [file] = files_in_request("--- a.py\n+++ a.py\n@@ -1,2 +1,2 @@\n same\n--- old\n+-- new\n")
    assert (file.path, file.before.text, file.after.text) == (
        "a.py",
        "@@ -1,2 +1,2 @@\nsame\n-- old\n",
        "@@ -1,2 +1,2 @@\nsame\n-- new\n",
    )


async def test_an_edit_is_named_without_its_lane(project, open_plan):
    project.acp_agent([{"edit": "src/a.py", "text": "new\n"}], 'approval = "ask"')
    plan = await open_plan(tasks("check: `true`"))
    lister = Lister(plan.editor)
    await plan.execute("run")

    [need] = await eventually(lambda: lister.overview and lister.overview.needs, "it asks")
    assert need.reason == "It asks to edit: src/a.py"
    assert need.detail.startswith("--- src/a.py\n+++ src/a.py\n")
    changes = await ask(plan.editor, "changes", uri=plan.uri, task="1")
    assert [file.path for file in changes.files] == ["src/a.py"]


async def test_only_work_that_is_left_behind_gets_a_remark(project, open_plan):
    plan = await open_plan(tasks(f"shell: `touch a`\ncheck: `{held_until('check')}; false`"))
    await plan.execute("run")
    await eventually(lambda: project.lines_in("check.begun"), "the check begins")
    await plan.execute("pause")
    await plan.until_run("paused")
    assert project.view().tasks[0].saved_ref and plan.state.run.remarks == []

    project.release("check")
    await plan.execute("resume")
    await plan.until_run("failed")
    assert "Task 1 has unaccepted work under" in plan.state.run.remarks[0]


async def test_shell_steps_give_no_estimate_for_an_agents_work(project, open_plan):
    project.agent("touch made")
    shell = [f"shell: `touch {number}`" for number in range(3)]
    bodies = (*shell, "confirm: yes\nshell: `true`", "")
    plan = await open_plan(tasks(*bodies, settings={"checks": ["true"], "approval": "ask"}))
    await plan.execute("run")
    await eventually(
        lambda: plan.state and plan.state.run and plan.state.run.accepted == 3, "three"
    )
    assert plan.state.run.estimate is None
    assert [task.owner for task in plan.state.tasks[3:]] == ["shell", "scripted"]

    await plan.execute("skip", task="5")
    await eventually(lambda: plan.state.run.estimate, "only shell steps are left")
    assert plan.state.run.estimate.endswith("of work left, going by 3 finished tasks")


async def test_a_refusal_names_what_mends_it(project, open_plan):
    plan = await open_plan(tasks("dependsOn: [9]"))

    async def remedy(uri=plan.uri):
        with pytest.raises(JsonRpcException) as refusal:
            await plan.editor.execute("planrun.run", {"uri": uri})
        found = refusal.value.data["remedy"]
        return found["kind"], found["uri"].rpartition("/")[2], found["line"]

    assert await remedy() == ("open", "PLAN.md", 4)
    plan.replace("dependsOn: [9]", "")
    plan.save()
    project.write({"planrun.toml": "agnet = 1\n"})
    assert await remedy() == ("open", "planrun.toml", 1)
    project.write({"planrun.toml": ""})
    project.git("switch", "-q", "--detach")
    assert await remedy() == ("terminal", "project", 1)
    project.git("switch", "-q", "main")
    assert await remedy() == ("choose-agent", "PLAN.md", 1)
    (project.root / ".git").rename(project.scratch / "git")
    assert await remedy() == ("init-repository", "PLAN.md", 1)


async def test_the_chosen_agent_is_kept_where_it_takes_effect(project, start_editor):
    own = "".join(f'[agents.{name}]\nprotocol = "command"\ncommand = ["sh"]\n' for name in "ab")
    project.user_settings(f"# Mine\n{own}")
    editor, uri = await start_editor(), project.root.as_uri()

    async def standings():
        return {each["name"]: each["standing"] for each in await ask(editor, "agents", uri=uri)}

    await ask(editor, "chooseAgent", uri=uri, name="b")
    assert (await standings()).items() >= {
        "a": "ready",
        "b": "in use",
        "codex": "not installed",
    }.items()
    project.write({"planrun.toml": 'agent = "b"  # Ours\n'})
    await ask(editor, "chooseAgent", uri=uri, name="a")
    assert project.read("planrun.toml") == 'agent = "a"  # Ours\n'
    with pytest.raises(JsonRpcException, match="no agent named `c`"):
        await ask(editor, "chooseAgent", uri=uri, name="c")
