"""Every display keeps up with a busy run, and takes a click at any moment, in real VS Code."""

import re

import pytest
from playwright.sync_api import expect

from tests.e2e.vscode_lag import Lag
from tests.e2e.vscode_views import Sidebar
from tests.support.corpus import CORPUS, needs_corpus
from tests.support.machine import wait_for
from tests.support.project import held_until, tasks

pytestmark = pytest.mark.timeout(600)

_OVERPRINTED_JS = """() => {
    const boxes = selector => [...document.querySelectorAll(selector)]
        .filter(node => node.checkVisibility({visibilityProperty: true}) && node.textContent.trim())
        .map(node => node.getBoundingClientRect());
    const lines = boxes('.view-lines > .view-line');
    const covers = (a, b) => Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;
    return boxes('.codelens-decoration').filter(a => lines.some(b => covers(a, b))).length;
}"""


def count_in(locator):
    return int(re.search(r"(\d+)/\d", locator.inner_text())[1])


def test_the_displays_follow_a_run_that_never_rests(project, launch):
    steps = ["confirm: yes\nshell: `true`", f"shell: `{held_until('long')}`"]
    steps += ["shell: `true`"] * 298
    plan = tasks(*(f"dependsOn: []\n{step}" for step in steps), settings={"parallel": 4})
    project.commit({"PLAN.md": plan, "plans/a.md": tasks("shell: `true`", title="Earlier")})
    code = launch()
    lag = Lag(code)
    code.open(project.root, "PLAN.md")
    sidebar = Sidebar(code)
    sidebar.show()
    sidebar.click("Plans", "0/1 Earlier", "Run")
    expect(sidebar.row("Plans", "1/1 Earlier")).to_have_attribute("aria-expanded", "false")
    code.click_lens("Run plan")

    # Each display must reach a count that the journal had, again and again, while it still rises.
    sidebar.row("Needs You", "Task 1 needs approval")
    title = code.page.locator(".codelens-decoration", has_text="/300")
    for _ in range(3):
        accepted = project.view().accepted + 1
        for display in (code.status_item, title, sidebar.row("Plans", "/300")):
            wait_for(lambda d=display, n=accepted: count_in(d) >= n, f"{display} catches up")
    assert project.view().accepted < 250
    # The status bar names the repository if the Git extension has opened the lanes too.
    expect(
        code.page.locator(".statusbar-item", has_text=re.compile(r"^\s*project\s*$"))
    ).to_be_hidden()

    # The lens has been drawn anew by the time that the click arrives.
    code.wait_for_lens("Approve", above="Task 1")
    with lag.holding():
        shown = count_in(title)
        lag.deliver_until(lambda: count_in(title) > shown)
        code.click_lens("Approve", above="Task 1")
    code.wait_for_lens("Changes", above="Task 1")

    code.show_notifications()
    assert code.notifications() == []


def test_a_click_on_a_row_that_is_being_drawn_and_a_plan_of_long_lines(project, launch, screenshot):
    words = "Write the part that reads the settings, and name the file in each of its errors"
    lines = [f"- [ ] T00{n} {words[: 44 + 4 * n]}\n" for n in range(1, 10)]
    long_lines = (
        f"# Tasks\n\n## Phase 1: Begin\n\n{''.join(lines)}\n## Success Criteria\n\n- [ ] {words}\n"
    )
    gates = ("confirm: yes\nshell: `true`", f"dependsOn: []\nshell: `{held_until('go')}; false`")
    project.commit({"PLAN.md": tasks(*gates), "specs/001-a/tasks.md": long_lines})
    project.run(None, "--detach")
    code = launch()
    lag = Lag(code)
    code.page.set_viewport_size({"width": 1100, "height": 900})
    code.open(project.root, "specs/001-a/tasks.md")
    code.wait_for_lens("Run", above="T009")
    assert code.page.evaluate(_OVERPRINTED_JS) == 0
    shown = "".join(code.editor_text().split())
    assert shown == "".join(long_lines.split())
    screenshot(code, "long-lines")
    expect(code.hover_at(long_lines.count("\n"), 4)).to_contain_text("Success Criteria")

    sidebar = Sidebar(code)
    sidebar.show()
    sidebar.row("Needs You", "Task 1 needs approval")
    # A time goes on by the second while nothing else happens.
    clock, times = sidebar.row("Plans", re.compile(r"running · .*\ds")), set()

    def has_shown_neighbours():
        times.add(int(re.search(r"(\d+)s", clock.inner_text())[1]))
        return any({each + 1, each + 2} <= times for each in times)

    wait_for(has_shown_neighbours, "the time counts up")
    with lag.holding():
        project.release("go")
        lag.deliver_up_to("$refresh", "planrun.needs")
        sidebar.click("Needs You", "Task 1 needs approval", "Approve")
    code.wait_for_status("1/2")


@needs_corpus
@pytest.mark.extra
def test_a_real_plan_of_one_line_tasks_stays_readable_mid_run(project, launch, screenshot):
    real = CORPUS / "speckit/smart-mcp-proxy-mcpproxy-go-006-oauth-extra-params.md"
    name = "specs/006-oauth/tasks.md"
    project.commit({name: re.sub(r"- \[[xX]\]", "- [ ]", real.read_text())})
    # The first six tasks are done, and the rest stay at work.
    turn = 'for n in 1 2 3 4 5 6; do mkdir "$OUT/$n" 2>/dev/null && mine=yes && break; done'
    work = f'{turn}; [ "$mine" ] || {{ {held_until("rest")}; }}; touch $PLANRUN_TASK'
    project.agent(work, settings='checks = ["true"]')
    code = launch()
    code.open(project.root, name)
    Sidebar(code).show()
    code.click_lens("Run plan")
    code.wait_for_lens("6/65 · running")
    code.go_to(46, 1)
    code.wait_for_lens("Changes")
    code.page.locator(".monaco-editor", has_text="scripted is working").wait_for()
    assert "is working" not in code.editor_text()
    for theme, kind in (("Light Modern", "vs"), ("Dark Modern", "vs-dark")):
        code.use_theme(theme)
        code.page.locator(f".monaco-workbench.{kind}").wait_for()
        screenshot(code, theme)
        assert code.page.evaluate(_OVERPRINTED_JS) == 0
