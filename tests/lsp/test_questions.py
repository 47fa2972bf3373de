"""The questions at the start of a run."""

from tests.lsp.editor import eventually
from tests.support.project import tasks

PLAN = tasks("shell: `cp README.md copy`", settings={"checks": ["echo broken; false"]})


async def test_a_rich_client_is_asked_in_one_sitting_and_may_put_it_off(project, open_plan):
    plan = await open_plan(PLAN)
    project.write({"README.md": "Changed\n"})
    editor = plan.editor
    editor.answers = [None, {"answers": {"q0": {"choice": "include"}, "q1": {"choice": "drop"}}}]
    await plan.click("Run plan", "# Plan")

    await eventually(lambda: plan.state and plan.state.prompts, "the questions are left open")
    [asked] = editor.asked
    assert [(each.id, each.detail.splitlines()[0]) for each in asked.questions] == [
        ("q0", "README.md"),
        ("q1", "broken"),
    ]
    assert "fails before any work" in (await plan.diagnostic("run-waiting")).message

    await plan.click("Answer its questions", "# Plan")
    await plan.until_ticks("x")
    await eventually(lambda: plan.state.run.landed, "the run lands")
    assert project.read("copy") == "Changed\n"


async def test_a_plain_client_is_asked_in_messages(project, open_plan):
    plan = await open_plan(PLAN, rich=False)
    project.write({"README.md": "Changed\n"})
    plan.editor.answers = [None, "Drop this check"]
    await plan.click("Run plan", "# Plan")

    await eventually(lambda: plan.state and plan.state.run and plan.state.run.landed, "it lands")
    dirty, failing = plan.editor.asked
    assert [each.title for each in dirty.actions] == ["Run without them", "Commit and include them"]
    assert "fails before any work.\nbroken" in failing.message
    assert project.read("copy") == "# Project\n"
    assert plan.editor.messages == []


async def test_a_task_that_deploys_can_be_gated(project, open_plan):
    project.agent("touch a")
    plan = await open_plan(tasks("check: `test -e a`\nDeploy to staging."))
    plan.editor.answers = [{"answers": {"q0": {"choice": "gate"}}}]
    await plan.click("Run plan", "# Plan")

    await eventually(lambda: plan.state and plan.state.prompts, "the gate opens")
    assert plan.editor.asked[0].questions[0].detail == "Task 1 deploys: Part 1"
    assert "It deploys." in plan.state.prompts[0].message
