"""Plans whose work has no boxes, in real VS Code."""

import pytest

from tests.lsp.test_readings import PLAN

pytestmark = pytest.mark.timeout(600)

XML = """\
<objective>Export the notes</objective>

<tasks>
<task type="auto">
  <name>Task 1: Write the exporter</name>
  <verify>test -e by-1</verify>
</task>
<task type="checkpoint:human-verify" gate="blocking">
  <what-built>The exporter</what-built>
  <how-to-verify>Open the file that it writes.</how-to-verify>
</task>
<task type="auto">
  <name>Task 2: Deploy to production</name>
</task>
</tasks>
"""


@pytest.fixture(autouse=True)
def agent(project):
    project.agent('touch "by-$PLANRUN_TASK"', settings='review = "off"\nchecks = ["true"]')


@pytest.mark.extra
def test_a_click_chooses_the_reading_and_a_fix_adds_the_boxes(project, launch, screenshot):
    project.commit({"PLAN.md": PLAN, "notes.md": "# Notes\n\nAdd a greeting.\n"})
    code = launch()
    code.open(project.root, "PLAN.md")
    code.page.get_by_text("Read as 2 numbered headings").wait_for()
    screenshot(code, "two-readings")
    code.click_lens("Use one box instead")
    code.wait_for_line("reading: boxes")
    code.click_lens("Use 2 numbered headings instead")
    code.wait_for_lens("Use one box instead")

    code.click_lens("Run plan")
    code.click_lens("Approve", above="2. Write the file")
    code.wait_for_status("2/2")
    project.until("completed")
    code.wait_until_saved()
    assert project.is_clean()
    screenshot(code, "done-with-no-box")
    code.click_line("1. Read the rows")
    code.press("Control+.")
    code.page.get_by_text("Give all 2 tasks a box").wait_for()
    code.press("Enter")
    code.wait_for_line("[x] Write the file")
    screenshot(code, "boxes")

    code.open(project.root, "notes.md")
    code.run_command("planrun: Run This File as a Plan")
    code.notification("Read as one task")
    project.until("completed")
    assert project.files() == ["by-1", "by-2", "by-notes", "notes.md"]


@pytest.mark.extra
def test_xml_tasks_stop_at_their_checkpoint(project, launch, screenshot):
    project.commit({"01-PLAN.md": XML})
    code = launch()
    code.open(project.root, "01-PLAN.md")
    code.click_lens("Run plan")
    code.pick("Ask me before each of them")
    code.wait_for_lens("Approve", above="checkpoint:human-verify")
    code.hover_at(4, 4).get_by_text("<verify>").wait_for()
    screenshot(code, "checkpoint")
    assert project.states() == ["done", "needs_approval", "waiting"]
    assert "Open the file that it writes." in project.view().tasks[1].output
