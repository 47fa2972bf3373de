"""A plan whose work has no boxes, in an editor."""

from tests.lsp.editor import eventually
from tests.support.project import tasks
from tests.support.sample_plans import team

PLAN = """\
# Plan: export

## Changes

### 1. Read the rows
In a.py.

### 2. Write the file
confirm: yes

## Success Criteria

- [ ] It is fast
"""


async def test_a_lens_chooses_the_reading_and_a_run_keeps_its_own(project, start_editor):
    project.agent('touch "by-$PLANRUN_TASK"', settings='review = "off"\nchecks = ["true"]')
    project.commit({"PLAN.md": PLAN})
    editor = await start_editor()
    plan = editor.open()
    await plan.shows("# Plan", "Run plan", "Read as 2 numbered headings", "Use one box instead")
    await plan.click("Use one box instead", "# Plan")
    await plan.shows("# Plan", "Run plan", "Read as one box", "Use 2 numbered headings instead")
    plan.set_text(PLAN)

    await plan.click("Run plan", "# Plan")
    await plan.until_run("waiting")
    assert any(each.startswith("Read as 2 numbered headings.") for each in editor.messages)
    # A new run would now take the boxes for the work.
    plan.set_text(f"{PLAN}\n## Tasks\n\n- [ ] Tidy up\n")
    plan.save()
    titles = [each.title for each in await plan.lenses_on("# Plan")]
    assert "Read as 2 numbered headings, as its run began" in titles
    await plan.click("Approve", "### 2.")
    await plan.until_run("completed")
    assert (project.files(), plan.ticks) == (["by-1", "by-2"], "  ")

    plan.set_text(PLAN)
    await plan.diagnostic("no-steps")
    actions = await plan.code_actions("### 1.")
    plan.apply(next(each.edit for each in actions if each.title == "Give all 2 tasks a box"))
    assert plan.ticks == "xx "
    assert "Checked" in await plan.hover("### 1.")


async def test_a_file_with_no_parts_is_split_by_a_tech_lead(project, start_editor):
    team(project, "# Export\n\nStill one piece.\n", tasks("check: `true`", ""))
    words = "# Export\n\nWrite the rows to a file.\n"
    project.commit({"PLAN.md": words, "docs/plans/notes.md": words})
    editor = await start_editor()
    assert await editor.open("docs/plans/notes.md").lenses() == []
    await editor.open().click("Split into tasks", "# Export")

    await eventually(lambda: project.view().state == "waiting", "the draft is offered")
    assert "No task was found" in project.prompt(2, attempt=2, role="techlead")
    project.planrun("approve", project.view().id, "2")
    project.until("completed")
    assert "### Task 2" in project.read()
