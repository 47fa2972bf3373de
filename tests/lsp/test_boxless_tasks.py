"""What an editor shows of tasks with no box, in a clone that has no journal."""

from tests.lsp.editor import eventually
from tests.lsp.test_overview import Lister

PLAN = """\
# Plan

### Task 1: One
shell: `touch one`

### Task 2: Two
shell: `touch two`
"""


async def test_lenses_hover_and_counts_come_from_the_commits(project, start_editor):
    project.run(PLAN, "--task", "1")
    clone = project.scratch / "clone"
    project.git("clone", "-q", ".", clone)
    editor = await start_editor(root=clone)
    sidebar = Lister(editor)
    await sidebar.lists("PLAN.md: partly done")
    assert [(each.accepted, each.total) for each in sidebar.overview.plans] == [(1, 2)]

    plan = editor.open()
    await plan.shows("Task 1", "shell · verified", "Run again")
    await plan.shows("Task 2", "shell · open", "Run", "Skip")
    assert "read from the commit" in await plan.hover("Task 1")
    plan.replace("one`\n", "one`\n\n- [ ] One\n")
    await plan.click("Tick it", "Task 1")
    await plan.until_ticks("x")
    await plan.shows("Task 1", "shell · verified")
    assert "touch one" in await plan.hover("Task 1")

    plan.set_text(PLAN)
    project.git("-C", clone, "revert", "--no-edit", "HEAD")
    await plan.shows("Task 1", "shell · rolled back", "Run", "Skip")
    await plan.click("Run plan", "# Plan")
    await plan.until_run("completed")
    await plan.shows("Task 2", "shell · verified", "Changes", "Run again")
    await eventually(lambda: plan.state.run.accepted == 2, "both are counted")
