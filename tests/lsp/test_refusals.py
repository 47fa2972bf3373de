"""Commands that cannot be carried out say why, and change nothing."""

import pytest
from pygls.exceptions import JsonRpcException

from tests.support.project import tasks

PLAN = tasks("shell: `touch one`")


async def refusal(command):
    with pytest.raises(JsonRpcException) as raised:
        await command
    assert raised.value.code == -32803
    return raised.value.message


async def test_bad_arguments_and_bad_input(project, open_plan):
    plan = await open_plan(PLAN)
    editor = plan.editor
    for arguments in ([], [None], ["PLAN.md"], [{}], [{"uri": plan.uri, "line": "x"}], [{}, {}]):
        assert "takes one object" in await refusal(editor.execute("planrun.run", *arguments))
    assert "Save it first" in await refusal(plan.execute("run", uri="untitled:1"))
    assert "does not exist" in await refusal(plan.execute("run", uri=f"{plan.uri}.gone"))
    assert "no run abc" in await refusal(editor.execute("planrun.pause", {"run": "abc"}))
    assert "no task `7`" in await refusal(plan.execute("run", task="7"))
    assert "no task `7`" in await refusal(plan.execute("skip", task="7"))
    assert "not on a task" in await refusal(plan.execute("skip", line=1))
    assert "no run yet" in await refusal(plan.execute("approve", task="1"))

    plan.replace("touch one", "touch other")
    assert "Save it, then run it" in await refusal(plan.execute("run"))
    plan.set_text(tasks("dependsOn: [9]\nshell: `true`"))
    plan.save()
    assert "The plan has errors" in await refusal(plan.execute("run"))
    plan.set_text(tasks(""))
    plan.save()
    assert "agent" in await refusal(plan.execute("run"))
    plan.set_text(PLAN)
    plan.save()
    project.git("checkout", "-q", "--detach")
    assert "detached" in await refusal(plan.execute("run"))

    assert project.view() is None
    assert project.git("branch", "--list", "planrun/*") == ""
    assert editor.messages == []


async def test_a_plan_that_was_opened_before_git_init_still_gets_its_ticks(project, start_editor):
    project.commit({"PLAN.md": PLAN})
    (project.root / ".git").rename(project.scratch / "git")
    plan = (await start_editor()).open()
    await plan.shows("# Plan", "Run plan")
    assert "git init" in await refusal(plan.execute("run"))

    (project.scratch / "git").rename(project.root / ".git")
    await plan.click("Run plan", "# Plan")
    await plan.until_ticks("x")


async def test_an_untrusted_workspace_has_diagnostics_and_runs_nothing(project, open_plan):
    plan = await open_plan(tasks("confrim: yes\nshell: `touch one`"), trusted=False)
    assert [plan.text_in(each.range) for each in await plan.diagnostics()] == ["confrim"]
    for verb in ("run", "skip", "approve", "resume", "log"):
        assert "not trusted" in await refusal(plan.execute(verb, task="1"))
    assert (project.view(), plan.editor.edits) == (None, [])
