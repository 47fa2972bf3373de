"""The sidebar, the run panel, diffs, logs and the status bar, in real VS Code."""

import json
import re
from contextlib import suppress

import psutil
import pytest
from playwright.sync_api import expect

from planrun.service.chat.board import user
from planrun.service.chat.board.agent import AgentBoard, BoardTaskUpdate
from tests.e2e.vscode_lag import Lag
from tests.e2e.vscode_views import Sidebar, hover_over, run_panel
from tests.support import calc
from tests.support.machine import wait_for
from tests.support.project import Project, held_until, tasks

pytestmark = pytest.mark.timeout(600)

HOSTILE = "$(bug) <img src=x> [go](command:workbench.action.closeWindow)"
_MARKUP = "img, .codicon-bug, a[data-href*='command:work'], a[href*='command:work']"


def assert_plain(surface):
    """A notification has a zero-width space inside the link, and a list's row may be cut short."""
    expect(surface).to_contain_text("$(bug) <img src=x> [go]")
    assert surface.locator(_MARKUP).count() == 0


def kill_server(project):
    killed = []
    for process in project.own_processes():
        with suppress(psutil.NoSuchProcess):
            if process.cmdline()[-1:] == ["lsp"]:
                process.kill()
                killed.append(process.pid)
    assert killed
    wait_for(lambda: not any(map(psutil.pid_exists, killed)), "the server is gone")


def test_a_run_is_followed_and_steered_without_opening_its_plan(project, launch, screenshot):
    # The log shows the command too, so its output must differ from its text.
    talk = f"echo line $((1)); {held_until('one')}; echo line $((2)); {held_until('two')}"
    plan = tasks(
        f"shell: `{talk}; touch one`",
        "confirm: after\nshell: `echo new > added; echo more >> README.md`",
        'dependsOn: [2]\nshell: `touch three`\ncheck: `test -e "$OUT/mended" || ! echo not yet`',
        f"dependsOn: [3]\nrisk: med\nshell: `{held_until('four')}; touch four`",
        title="Ship it",
    )
    project.commit({"docs/plans/ship.md": plan})
    code = launch()
    code.open(project.root)
    sidebar = Sidebar(code)
    sidebar.show()
    sidebar.click("Plans", "0/4 Ship it", "Run")
    sidebar.click("Plans", re.compile("Ship it.*running"), "Show Run Panel")
    panel = run_panel(code)
    expect(panel.get_by_role("group", name="Dependency graph").get_by_role("button")).to_have_count(
        4
    )
    expect(panel.locator("header")).to_contain_text(re.compile(r"running · 0 of 4\d+s elapsed"))
    expect(panel.locator("header")).not_to_contain_text("left")

    panel.locator("#result-1").click()
    panel.get_by_role("region", name="Tasks").get_by_role("button", name="Log").click()
    code.wait_for_line("line 1")
    assert "line 2" not in code.editor_text()
    project.release("one")
    code.wait_for_line("line 2")
    screenshot(code, "log")

    controller = project.view().controller_pid
    code.reload()
    code.wait_for_status("Ship it · running · 0/4")
    panel = run_panel(code)
    expect(panel.locator("#node-1")).to_have_accessible_name("1 Part 1: running")
    assert project.view().controller_pid == controller
    kill_server(project)
    project.release("two")

    expect(sidebar.badge).to_have_text("1")
    expect(panel.get_by_role("article")).to_contain_text("Task 2 needs approval")
    sidebar.click("Needs You", "Task 2 needs approval", "Changes")
    changes = code.page.locator(".multiDiffEditor")
    expect(changes).to_contain_text(re.compile("README.md.*more.*added.*new|added.*README.md"))
    screenshot(code, "changes")
    code.page.locator(".editor-actions").get_by_role("button", name="Approve").click()

    code.wait_for_status_colour("red")
    expect(panel.get_by_role("article", name="Task 3 failed").locator("pre")).to_contain_text(
        "not yet"
    )
    screenshot(code, "failed")
    project.release("mended")
    panel.locator("#node-1").focus()
    for key in ("ArrowRight", "ArrowRight", "Enter", "Tab"):
        code.press(key)
    expect(panel.locator(":focus")).to_have_text("Retry")
    code.press("Enter")

    project.begun("four")
    expect(panel.locator("header")).to_contain_text("of work left, going by 3 finished tasks")
    sidebar.row("Plans", "shell · med risk · after 3")
    panel.get_by_role("button", name="Pause").click()
    project.release("four")
    code.wait_for_status("paused")
    screenshot(code, "paused")
    panel.get_by_role("button", name="Resume").click()
    code.wait_for_status("completed · 4/4")
    assert code.notifications() == []
    expect(panel.locator("#result-3")).to_contain_text(re.compile("verified · [0-9a-f]{7}, passed"))
    assert (project.read("added"), project.ticks("docs/plans/ship.md")) == ("new\n", "xxxx")


def test_a_click_on_the_status_bar_survives_its_redraw(project, launch):
    project.commit({"PLAN.md": tasks(*(f"shell: `{held_until(name)}`" for name in ("one", "two")))})
    project.run(None, "--detach")
    code = launch()
    lag = Lag(code)
    code.open(project.root)
    code.wait_for_status("running · 0/2")

    with lag.holding():
        project.release("one")
        lag.deliver_up_to("$setEntry", "running · 1/2")
        assert "0/2" in code.status()
        code.click_status()

    code.wait_for_choice("Open plan")


@pytest.mark.extra
def test_several_folders_share_the_views_and_hostile_text_stays_text(project, launch, screenshot):
    (project.scratch / "second").mkdir()
    other = Project(project.scratch / "second", project.env)
    other.env = project.env
    other.commit({"PLAN.md": tasks(f"shell: `{held_until('other')}`", title="Other")})
    work = "shell: `touch one`"
    plan = tasks(
        f"risk: high\n{work}", f"dependsOn: []\nshell: `{held_until('two')}`", title=HOSTILE
    )
    project.commit({"PLAN.md": plan.replace("Part 1", HOSTILE)})
    notes = project.scratch / "notes"
    notes.mkdir()
    (notes / "TODO.md").write_text("# Chores\n\n- [x] Wash\n- [-] Sweep\n- [ ] Dust\n")
    folders = [{"path": str(folder)} for folder in (project.root, other.root, notes)]
    workspace = project.scratch / "all.code-workspace"
    workspace.write_text(json.dumps({"folders": folders}))
    other.run(None, "--detach")
    code = launch()
    code.open(workspace)
    code.wait_for_status("Other · running")
    sidebar = Sidebar(code)
    sidebar.show()
    sidebar.row("Plans", "$(bug)")
    code.run_command("View: Toggle Primary Side Bar Visibility")

    code.run_command("planrun: Run Plan")
    assert_plain(code.wait_for_choice("$(bug)"))
    code.pick("$(bug)")
    code.wait_for_status("running, 1 needs you · 0/2")
    code.wait_for_status_colour("amber")
    second = code.page.locator('.statusbar-item[id="planrun.planrun.second"]')
    expect(second).to_contain_text("Other · running · 0/1")
    assert_plain(code.status_item)
    assert_plain(code.notification("high-risk"))
    code.run_command("Notifications: Clear All Notifications")
    sidebar.show()
    assert_plain(hover_over(code, code.status_item, "needs you"))
    for pane, text in (("Needs You", "needs approval"), ("Plans", "0/2"), ("Plans", "1 $(bug)")):
        assert_plain(sidebar.row(pane, text))
    assert_plain(hover_over(code, sidebar.row("Plans", "1 $(bug)"), "high risk"))

    sidebar.row("Plans", "1 $(bug)").click()
    code.wait_for_marks(["needs_approval", "running"])
    for line in (3, 7):
        assert_plain(code.hover_at(line, 4))
        code.press("Escape")
    code.click_status()
    assert_plain(code.page.locator(".quick-input-widget .quick-input-title"))
    code.pick("Show the run panel")
    panel = run_panel(code)
    for part in ("h1", "#node-1", "#result-1"):
        assert_plain(panel.locator(part))
    assert_plain(code.page.locator(".tab", has_text="Run:"))
    # Were markup ever to get in, the page's policy would still not run it.
    assert not panel.locator("main").evaluate(
        """main => {
            main.append(Object.assign(document.createElement('script'), {text: 'self.ran = true'}));
            return self.ran;
        }"""
    )

    task = AgentBoard(project.root, "writer").create(
        BoardTaskUpdate(title=HOSTILE, must_confirm=True)
    )
    sidebar.row("Agents' Tasks", "writer")
    assert_plain(sidebar.row("Agents' Tasks", "needs confirmation"))
    expect(sidebar.badge).to_have_text("2")
    code.use_theme("Dark High Contrast")
    expect(panel.locator("body")).to_have_class(re.compile("vscode-high-contrast"))
    screenshot(code, "high-contrast")
    sidebar.click("Needs You", "needs confirmation", "Confirm")
    expect(sidebar.badge).to_have_text("1")
    assert not user.board_view(project.root).agents[0].tasks[task.id - 1].needs_confirmation

    panel.get_by_role("button", name="Cancel").click()
    code.page.locator(".monaco-dialog-box").get_by_role("button", name="Yes").click()
    project.until("cancelled")
    code.wait_for_status("Other · running")
    other.kill_controller()
    code.wait_for_status("Other · interrupted")
    sidebar.click("Needs You", "The run was interrupted", "Resume")
    code.wait_for_status("Other · running")

    code.click_status()
    code.pick("Hide from the status bar")
    sidebar.row("Plans", "1/3 Chores").click()
    code.wait_for_status("Chores · in progress · 1/3 · Sweep")
    code.reload()
    sidebar.row("Plans", re.compile("Other.*running"))
    code.wait_for_status("Chores · in progress · 1/3 · Sweep")
    expect(second).to_be_hidden()
    assert other.view().state == "running"


def test_verified_checked_and_in_doubt_look_different(project, launch, screenshot):
    runner = calc.PYTEST
    calc.set_up(project, runner, "", "", "")
    calc.will_write(project, runner.honest)
    calc.will_write(project, {"NOTES.md": "It multiplies.\n"}, "2")
    calc.will_write(project, runner.cheat, "3")
    code = launch()
    code.open(project.root, "PLAN.md")
    code.click_lens("Run plan")

    code.wait_for_lens("agent · verified: test_mul failed before and passes now")
    code.wait_for_lens("agent · checked: nothing broke, and no test shows this change")
    code.wait_for_marks(["done", "checked", "warning"])
    code.notification("A doubt holds the landing")
    sidebar = Sidebar(code)
    sidebar.show()
    sidebar.row("Plans", re.compile("Part 2.*checked"))
    expect(code.hover_at(6, 12)).to_contain_text(runner.proof)
    screenshot(code, "marks")
    code.press("Escape")

    code.click_lens("Show the doubts")
    code.wait_for_line("changes what TestSub::test_sub expects")
    code.wait_for_line("calc.sub(42, 2) == 41")
    screenshot(code, "doubts")
    assert "a - b + 1" not in project.read("calc.py")
    sidebar.click("Needs You", "The run waits", "Land")
    code.wait_for_status("completed with findings")
    assert "a - b + 1" in project.read("calc.py")
