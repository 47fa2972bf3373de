"""What is approved or undone in real VS Code is what was shown, and a double click is one click."""

import re

from playwright.sync_api import expect

from tests.e2e.vscode_views import Sidebar
from tests.support.machine import wait_for
from tests.support.project import tasks


def dialog(code, text):
    found = code.page.locator(".monaco-dialog-box", has_text=text)
    found.wait_for()
    return found


def answer(code, question, button):
    found = dialog(code, question)
    text = found.inner_text()
    found.get_by_role("button", name=button, exact=True).click()
    found.wait_for(state="hidden")
    outlast_a_double_click(code)
    return text


def outlast_a_double_click(code):
    """A click that comes sooner than this after another is dropped. No event marks the end."""
    code.page.wait_for_timeout(500)


def test_requests_are_shown_first_and_each_is_answered_once(project, launch, screenshot):
    long = f"echo {'word ' * 200}; touch y"
    edits = [{"edit": name, "text": f"text of {name}\n"} for name in ("one", "two")]
    commands = ["touch a", "touch b", "# list files\ntouch x #\u202e", long]
    project.acp_agent([*({"run": c} for c in commands), {"together": edits}], 'approval = "ask"')
    project.commit({"PLAN.md": tasks("check: `true`")})
    project.planrun("run", "PLAN.md", code=3)
    code = launch()
    code.open(project.root, "PLAN.md")
    sidebar = Sidebar(code)
    sidebar.show()

    sidebar.row("Needs You", "touch a")
    code.page.locator(".codelens-decoration a", has_text="Approve").dblclick(delay=80)
    sidebar.row("Needs You", "touch b")
    outlast_a_double_click(code)
    assert len(project.decisions()) == 1
    expect(code.page.locator(".notification-list-item .codicon-error")).to_have_count(0)
    sidebar.click("Needs You", "Task 1 needs permission", "Approve")

    sidebar.row("Needs You", "# list files⏎ touch x")
    outlast_a_double_click(code)
    sidebar.click("Needs You", "Task 1 needs permission", "Approve")
    dialog(code, "allow this once?")
    screenshot(code, "dialog")
    assert "# list files\ntouch x #<U+202E>" in answer(code, "allow this once?", "Approve")

    sidebar.row("Needs You", "echo word")
    code.click_line("Task 1")
    code.run_command("planrun: Approve Task")
    code.wait_for_line("touch y")
    code.wait_for_lens("Reject")
    screenshot(code, "tab")
    assert len(project.decisions()) == 3
    outlast_a_double_click(code)
    code.click_lens("Approve")

    expect(sidebar.badge).to_have_text("2")
    second = re.search(r"\w+$", project.view().prompts[1].message)[0]
    first = ({"one", "two"} - {second}).pop()
    row = sidebar.rows("Needs You").filter(has_text="needs permission").nth(1)
    sidebar.click_in(row, "Changes")
    shown = code.page.locator(".monaco-diff-editor .editor.modified")
    expect(shown).to_contain_text(f"text of {second}")
    approve = code.page.locator(".editor-actions").get_by_role("button", name="Approve")
    outlast_a_double_click(code)
    approve.click()
    expect(sidebar.badge).to_have_text("1")
    assert project.decisions()[4].endswith(second)

    outlast_a_double_click(code)
    sidebar.click("Needs You", "Task 1 needs permission", "Approve")
    expect(shown).to_contain_text(f"text of {first}")
    screenshot(code, "edit")
    assert len(project.decisions()) == 5
    outlast_a_double_click(code)
    approve.click()
    assert project.until("completed").landed


def test_an_undo_asks_first_and_a_refused_text_is_kept(project, launch, screenshot):
    project.run(
        tasks("shell: `touch a`", "shell: `touch b`", "confirm: yes\nshell: `true`"), code=3
    )
    code = launch()
    code.open(project.root, "PLAN.md")

    code.click_lens("Cancel")
    dialog(code, "Cancel the run")
    screenshot(code, "cancel")
    assert "ticks of tasks 1 (Part 1), 2 (Part 2)" in answer(code, "Cancel the run", "No")
    for line, button in (("Task 1", "No"), ("Task 2", "Yes")):
        code.click_line(line)
        code.run_command("planrun: Roll Back Task")
        dialog(code, "Roll back")
        screenshot(code, f"rollback-{button}")
        assert project.view().accepted == 2
        assert re.search(r"changes to (a, )?b\.", answer(code, "Roll back", button))
    wait_for(lambda: project.states()[:2] == ["done", "pending"], "it is rolled back")
    code.run_command("planrun: Cancel Run")
    answer(code, "Cancel the run", "Yes")
    project.until("cancelled")

    code.run_command("planrun: Work on a Goal Without a Plan")
    code.answer("Make it fast", prompt="What should be built?")
    code.answer("make bench", prompt="A command that exits 0")
    code.click_notification("Edit and Try Again")
    box = code.page.locator(".quick-input-widget .quick-input-box input")
    expect(box).to_have_value("Make it fast")
    screenshot(code, "draft")
    box.press("Enter")
    expect(box).to_have_value("make bench")
