"""The packaged extension and the real server, in real VS Code."""

import itertools
import re

import pytest
from playwright.sync_api import expect

from tests.e2e.agents.launch import real_agent
from tests.e2e.vscode_views import Sidebar
from tests.support.machine import wait_for
from tests.support.project import held_until, tasks

# On a busy machine, an editor alone can take a minute to start.
pytestmark = pytest.mark.timeout(600)


def test_run_plan_approve_and_find_the_commits(project, launch, screenshot):
    project.root = project.scratch / "greeter"
    project.planrun("demo", "--no-run", project.root, cwd=project.scratch)
    # The check waits at each task's commit, so that every count stays until it has been seen.
    hold = f"case $PLANRUN_TASK in [123]) {held_until('task$PLANRUN_TASK')};; esac\n"
    project.commit({"check.sh": hold + project.read("check.sh")})
    code = launch()
    code.open(project.root, "PLAN.md")
    code.wait_for_marks(["pending"] * 3)
    code.page.set_viewport_size({"width": 1040, "height": 800})
    code.run_command("View: Toggle Primary Side Bar Visibility")

    code.click_lens("Run plan")
    code.wait_for_status("Release a greeter · running · 0/3 · Task 1")
    code.wait_for_marks(["verifying", "waiting", "waiting"])
    project.release("task1")
    code.wait_for_status("running · 1/3 · Task 2")
    code.wait_for_marks(["done", "verifying", "waiting"])
    assert code.status_colour() is None
    screenshot(code, "running")
    project.release("task2")

    code.wait_for_status("waiting · 2/3 · Task 3 needs approval")
    code.wait_for_status_colour("amber")
    code.wait_for_marks(["done", "done", "needs_approval"])
    code.wait_for_lens("Reject", above="Task 3")
    code.wait_for_lens("2/3 · waiting")
    code.notification("It is high-risk")
    code.wait_until_saved()
    screenshot(code, "gate")
    project.release("task3")
    code.click_notification("Approve")

    code.wait_for_status("completed · 3/3")
    code.wait_for_marks(["done"] * 3)
    wait_for(lambda: project.ticks() == "xxx" and project.is_clean(), "the plan is saved")
    assert code.editor_text().count("- [x]") == 3
    assert project.subjects()[-3:] == ["Write the greeter", "Document it", "Release version 1.0"]
    assert project.read("VERSION") == "1.0\n"


def test_typing_above_the_tasks_during_a_run_loses_nothing(project, launch):
    count = 3
    bodies = (f"shell: `{held_until(f'go{n}')}; touch {n}`" for n in range(count))
    plan = tasks(*bodies).replace("# Plan\n", "# Plan\n\nNotes:\n")
    project.commit({"PLAN.md": plan})
    # Small lines keep the boxes on the screen, which is all of the buffer that a test can see.
    code = launch(settings={"editor.fontSize": 6, "editor.lineHeight": 8})
    code.open(project.root, "PLAN.md")
    code.page.set_viewport_size({"width": 900, "height": 1500})
    code.click_lens("Run plan")
    code.wait_for_status("running")
    code.click_line("Notes:")

    # Each line moves every box, so at first every edit is stale when it arrives. The pace then
    # slackens until one fits between two keys, which finds the closest call on any machine.
    typed, numbers = "", itertools.count()
    for task in range(count):
        project.release(f"go{task}")
        delay_ms = 20
        while code.editor_text().count("[x]") <= task:
            number = next(numbers)
            assert number < 140, code.editor_text()
            line = f"\nline {number}"
            code.type(line, delay_ms=delay_ms)
            typed += line
            if project.states()[task] == "done":
                delay_ms = min(delay_ms * 1.6, 1000)
            if number % 3 == 2:
                code.press("ControlOrMeta+S")

    code.wait_for_status("completed · 3/3")
    code.wait_for_marks(["done"] * count)
    code.save()
    assert project.read() == plan.replace("Notes:", f"Notes:{typed}").replace("[ ]", "[x]")
    assert code.notifications() == []
    assert project.git("show", "main:PLAN.md").count("[x]") == count


def test_closing_the_editor_leaves_the_run_going(project, launch):
    plan = tasks(
        "shell: `touch one`",
        f"shell: `{held_until('work')}; touch two`",
        "confirm: yes\nshell: `touch three`",
    )
    project.commit({"PLAN.md": plan})
    code = launch()
    code.open(project.root, "PLAN.md")
    code.click_lens("Run plan")
    code.wait_for_status("1/3 · Task 2")
    project.begun("work")
    controller = project.view().controller_pid
    code.stop()

    assert project.view().controller_pid == controller
    project.release("work")
    project.until("waiting")
    wait_for(lambda: project.ticks() == "xx ", "the ticks reach the disk")

    code = launch()
    code.open(project.root)
    code.wait_for_status("waiting · 2/3 · Task 3 needs approval")
    code.click_status()
    code.pick("Open plan")
    code.wait_for_marks(["done", "done", "needs_approval"])
    code.click_status()
    code.pick("Approve")
    code.wait_for_status("completed · 3/3")
    wait_for(lambda: project.ticks() == "xxx" and project.is_clean(), "the plan is saved")


def test_trust_questions_a_failure_and_the_palette(project, launch, screenshot):
    plan = tasks(
        'shell: `cp README.md copy`\ncheck: `test -e "$OUT/mended" || { echo "not yet"; false; }`',
        "confrim: yes\nshell: `touch two`",
        "shell: `echo draft`",
    )
    project.commit({"PLAN.md": plan})
    project.write({"README.md": "Changed\n"})
    code = launch(trusted=False)
    code.open(project.root, "PLAN.md")
    code.wait_for_squiggle("error")
    sidebar = Sidebar(code)
    sidebar.show()
    expect(sidebar.pane("Needs You")).to_contain_text("until you trust this workspace")
    sidebar.click("Plans", "0/3 Plan", "Run")
    refusal = code.notification("runs nothing in an untrusted workspace")
    code.click_notification("Dismiss")
    expect(refusal).to_have_count(0)
    code.run_command("planrun: Run Plan")
    refusal.wait_for()
    screenshot(code, "untrusted")
    assert project.view() is None
    code.trust_workspace()
    expect(refusal).to_have_count(0)

    code.click_line("confrim")
    code.press("Shift+Home")
    code.type("confirm: yes")
    code.click_line("echo draft")
    code.press("ArrowLeft")
    code.type(" > three")
    assert code.is_dirty()
    code.click_lens("Run plan")
    code.wait_for_choice("Commit and include them")
    screenshot(code, "questions")
    assert "echo draft > three" in project.read()
    assert code.notifications() == []
    code.pick("Commit and include them")

    code.wait_for_status_colour("red")
    code.wait_for_marks(["failed", "waiting", "waiting"])
    code.wait_for_squiggle("error")
    code.click_line("Task 1: Part 1")
    screenshot(code, "failed")
    assert re.search(r"failed\.\s*not yet", code.peek_problem())
    project.release("mended")
    code.click_lens("Retry", above="Task 1")

    code.wait_for_marks(["done", "needs_approval", "waiting"])
    code.click_line("Do part 2")
    code.run_command("planrun: Skip Task")
    code.answer("not this week", prompt="Why skip this task?")
    code.wait_for_status("completed, 1 skipped · 2/3")
    code.wait_for_marks(["done", "skipped", "done"])
    code.wait_for_line("skip: not this week")
    wait_for(lambda: project.ticks() == "x x" and project.is_clean(), "the plan is saved")
    assert (project.read("copy"), project.read("three")) == ("Changed\n", "draft\n")
    screenshot(code, "finished")

    code.click_lens("Changes", above="Task 3")
    code.page.locator(".monaco-diff-editor .editor.modified", has_text="draft").wait_for()


def test_a_real_agents_request_is_approved_with_a_click(project, launch, screenshot):
    project.commit({"PLAN.md": tasks("check: `test -e made`")})
    project.user_settings('agent = "codex"\nreview = "off"\n')
    with real_agent("codex", project.env, project.scratch) as model:
        model.script = {"developer": [{"run": "touch made"}]}
        code = launch()
        code.open(project.root, "PLAN.md")
        code.click_lens("Run plan")
        code.pick("Ask me about commands")

        code.notification("touch made")
        code.wait_for_status_colour("amber")
        code.wait_for_lens("Always allow", above="Task 1")
        sidebar = Sidebar(code)
        sidebar.show()
        sidebar.row("Needs You", "touch made")
        screenshot(code, "request")
        sidebar.click("Needs You", "Task 1 needs permission", "Approve")

        code.wait_for_status("completed · 1/1")
    assert project.decisions() == ["Task 1: allowed by Tester: run: touch made"]
    assert (project.root / "made").exists()
