from tests.lsp.editor import eventually
from tests.support.project import finding, tasks
from tests.support.sample_plans import TEAM_PATH, TEAM_PLAN, team


def was_shown(editor, name):
    return any(shown.uri.endswith(name) for shown in editor.client.shown_documents)


async def test_a_team_is_started_and_its_plan_opened(project, start_editor):
    team(project, TEAM_PLAN, settings='checks = ["true"]')
    editor = await start_editor()
    await editor.execute("planrun.team", {"uri": project.root.as_uri(), "text": "Add a greeting"})

    await eventually(lambda: was_shown(editor, TEAM_PATH), "the plan is opened")
    plan = editor.open(TEAM_PATH)
    await plan.until_run("completed")
    await plan.execute("report")
    await eventually(lambda: was_shown(editor, "report.md"), "the report")


async def test_a_goal_is_shown_and_steered_like_any_run(project, start_editor):
    project.agent("""[ $PLANRUN_TASK != turn-4 ] || { touch made; report '{"status": "done"}'; }""")
    editor = await start_editor()
    goal = {"uri": project.root.as_uri(), "text": "Make it", "check": "test -e made"}
    await editor.execute("planrun.goal", goal)

    plan = editor.open(".planrun/goals/make-it.md")
    await plan.until_run("paused")
    await plan.click("Resume", "# Make it")
    await plan.until_run("completed")
    await plan.until_ticks("x")


async def test_a_revision_waits_for_typing_to_be_saved(project, open_plan):
    team(project, tasks("", ""), tasks("", "", title="Mine"))
    plan = await open_plan(tasks(""))
    await plan.execute("revise", text="Add a part")
    await eventually(lambda: project.view().state == "waiting", "the diff waits")
    plan.replace("# Plan", "# Mine")
    await eventually(lambda: plan.state.title == "Mine", "the server has seen the typing")
    project.act("approve", "2")

    await eventually(lambda: "unsaved changes" in project.view().tasks[1].detail, "it holds back")
    assert project.read() == tasks("")


async def test_findings_are_diagnostics_on_their_file_and_on_the_plan(project, open_plan):
    project.agent("echo one > made", finding("Odd name.", severity="minor"))
    plan = await open_plan(tasks("check: `true`"))
    await plan.click("Run plan", "# Plan")

    assert "made:1: Odd name." in (await plan.diagnostic("finding")).message
    uri = (project.root / "made").as_uri()
    await plan.until_run("completed_with_findings")
    [found] = (
        await eventually(lambda: plan.editor.published.get(uri), "the file has it")
    ).diagnostics
    assert (found.range.start.line, found.code) == (0, "finding")
