"""An editor runs a plan from outside its folders against one of those."""

from tests.lsp.editor import eventually
from tests.lsp.test_overview import Lister
from tests.scenarios.test_outside_plans import GATED, plan_at_home


async def test_of_several_folders_the_user_chooses_and_then_its_run_does(project, start_editor):
    path, other = plan_at_home(project, GATED), project.scratch / "other"
    project.git("clone", "-q", ".", other)
    editor = await start_editor(root=other, more_roots=[project.root])
    plan = editor.open(path)
    editor.answers += [None, "project"]
    assert await plan.execute("run") is None
    assert project.view() is None

    await plan.click("Run plan", "# Plan")
    await plan.until_ticks("x ")
    assert [action.title for action in editor.asked[0].actions] == ["other", "project"]
    assert f"x.md runs against project, in {project.scratch}." in editor.messages
    assert "Verified" in await plan.hover("Task 1")
    plan.close()

    later = await start_editor(root=other, more_roots=[project.root])
    sidebar = Lister(later)
    await eventually(lambda: sidebar.overview and sidebar.overview.needs, "the gate is listed")
    assert [each.place for each in sidebar.overview.plans] == ["~/.claude/plans/x.md"]
    plan = later.open(path)
    await plan.click("Approve", "Task 2")
    await plan.until_ticks("xx")
    await plan.until_run("completed")
    assert (project.files(), later.asked) == (["one", "two"], [])
