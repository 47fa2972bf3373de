from tests.lsp.editor import eventually
from tests.runtime.test_teams import PATH, PLAN, team


def was_shown(editor, name):
    return any(shown.uri.endswith(name) for shown in editor.client.shown_documents)


async def test_a_team_is_started_and_its_plan_opened(project, start_editor):
    team(project, PLAN, settings='checks = ["true"]')
    editor = await start_editor()
    await editor.execute("planrun.team", {"uri": project.root.as_uri(), "text": "Add a greeting"})

    await eventually(lambda: was_shown(editor, PATH), "the plan is opened")
    plan = editor.open(PATH)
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
