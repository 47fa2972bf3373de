"""The live log, the report, the run panel and the walkthrough, in real VS Code."""

import re
from itertools import pairwise

import pytest
from playwright.sync_api import expect

from tests.e2e.vscode_views import Sidebar, run_panel
from tests.support.project import held_until, tasks

pytestmark = pytest.mark.timeout(600)

# Each round is some bursts of long lines, and then a progress bar.
CHATTER = r"""
for round in 1 2 3; do
  until [ -e "$OUT/round$round" ]; do sleep 0.02; done
  for burst in 1 2 3 4; do cat burst; sleep 0.3; done
  printf 'bar %s\r' 1 2 3; echo; echo "round $round is over"
done
until [ -e "$OUT/end" ]; do sleep 0.02; done
"""
MARKUP = "*a* <b>b</b> [c](d) $e$ https://example.com/f me@example.com &amp; #"


@pytest.mark.extra
def test_a_busy_log_is_followed_and_the_report_is_rendered(project, launch, screenshot):
    plan = tasks("shell: `sh chatter.sh; touch one`", title="Plan").replace("Part 1", MARKUP + ".")
    burst = "".join(f"{'x' * (number % 150)}\n" for number in range(1500))
    project.commit({"chatter.sh": CHATTER, "burst": burst, "PLAN.md": plan})
    code = launch(settings={"editor.wordWrap": "on"})
    code.open(project.root, "PLAN.md")
    code.wait_for_lens("Run plan")
    project.run(None, "--detach")
    code.wait_for_status("running")
    code.run_command("planrun: Show Run Panel")
    panel = run_panel(code)
    panel.locator("#result-1").click()
    panel.get_by_role("region", name="Tasks").get_by_role("button", name="Log").click()
    editor = code.page.locator(".monaco-editor[data-uri^='planrun-log']")

    code.wait_for_line("worker: sh")
    project.release("round1")
    code.wait_for_line("round 1 is over")
    assert re.findall(r"bar.*", code.editor_text()) == ["bar 3"]
    screenshot(code, "log")

    # The reader's place is kept while thousands of lines arrive.
    editor.hover()
    for _ in range(5):
        code.page.mouse.wheel(0, -120)
    expect(editor).not_to_contain_text("is over")
    thumb = editor.locator(".scrollbar.vertical .slider").first
    top = thumb.bounding_box()["y"]
    project.release("round2")
    code.page.wait_for_function(
        "([thumb, top]) => thumb.getBoundingClientRect().y < top * 0.6",
        arg=[thumb.element_handle(), top],
    )
    # Not the whole screen: longer line numbers leave less room for the text.
    assert abs(int(editor.locator(".line-numbers:not(:empty)").first.inner_text()) - 6000) < 200

    code.press("ControlOrMeta+End")
    code.wait_for_line("round 2 is over")
    code.run_command("View: Split Editor Right")
    project.release("round3")
    code.wait_for_line("round 3 is over")
    expect(editor.first).to_contain_text("round 3 is over")
    code.run_command("View: Toggle Primary Side Bar Visibility")
    project.release("end")
    code.wait_for_line("Task 1: done")
    code.wait_until_saved()
    project.until("completed")

    code.run_command("View: Close Editors in Other Groups")
    code.run_command("planrun: Show Run Report")
    report = code.page.frame_locator("iframe.webview.ready:visible").frame_locator("#active-frame")
    expect(report.get_by_role("heading", name="What was done")).to_be_visible()
    screenshot(code, "report")
    expect(report.locator("li strong").first).to_contain_text(MARKUP)
    assert report.locator(".markdown-body :is(a, b, em)").count() == 0

    project.planrun("rollback", "1")
    code.run_command("planrun: Show Run Report")
    expect(report.locator("body")).to_contain_text("Rolled back")


@pytest.mark.extra
def test_the_walkthrough_and_a_panel_in_a_narrow_window(project, launch, screenshot):
    code = launch()
    code.open(project.root)
    Sidebar(code).show()
    code.run_command("View: Toggle Primary Side Bar Visibility")
    code.run_command("planrun: Get Started")

    def step(name):
        return code.page.locator(f".getting-started-step[data-step-id$='#{name}']")

    def ticked():
        return code.page.locator(".getting-started-step .codicon.complete")

    for name, button in (("agent", "Choose Agent"), ("plan", "New Plan")):
        step(name).click()
        step(name).get_by_role("button", name=button, exact=True).click()
        expect(code.page.locator(".quick-input-widget")).to_be_visible()
        code.press("Escape")
    step("demo").click()
    step("demo").get_by_role("button", name="Open the Demo", exact=True).click()
    code.wait_for_lens("Run plan")
    expect(step("demo").locator(".codicon.complete")).to_be_visible()
    expect(ticked()).to_have_count(1)
    screenshot(code, "walkthrough")
    project.agent("true")
    step("agent").click()
    step("agent").get_by_role("button", name="Choose Agent", exact=True).click()
    code.page.locator(".quick-input-list .monaco-list-row", has_text="in use").click()
    expect(ticked()).to_have_count(2)
    code.run_command("View: Close All Editors")
    code.run_command("Notifications: Clear All Notifications")

    gate = "dependsOn: []\nconfirm: yes\nshell: `true`"
    fails = f"dependsOn: []\nshell: `{held_until('fail')}; seq 200; false`"
    waits = f"dependsOn: []\nshell: `{held_until('end')}`"
    rest = ["dependsOn: [4]\nshell: `true`"] * 7
    plan = tasks(fails, gate, gate, waits, *rest, *["dependsOn: [1]\nshell: `true`"] * 3)
    project.commit({"PLAN.md": plan})
    project.run(None, "--detach", "--parallel", "4")
    code.page.set_viewport_size({"width": 800, "height": 900})
    code.open(project.root, "PLAN.md")
    code.wait_for_status("running")
    code.run_command("planrun: Show Run Panel")
    panel = run_panel(code)
    expect(panel.get_by_role("article")).to_have_count(2)
    code.run_command("Notifications: Clear All Notifications")
    screenshot(code, "narrow")
    assert panel.locator(".graph").evaluate("graph => graph.scrollHeight <= graph.clientHeight")
    for button in panel.locator(".action").all():
        assert button.evaluate(
            """button => {
                const {left, right, top, bottom} = button.getBoundingClientRect();
                return [[left + 3, top + 3], [right - 3, bottom - 3]]
                    .every(corner => document.elementFromPoint(...corner) === button);
            }"""
        )
    for clock in (".elapsed", "#result-4 .time"):
        texts = panel.locator(clock).evaluate(_FOUR_CHANGES_JS)
        seconds = [int(re.search(r"(\d+)s", text)[1]) for text in texts]
        assert {(later - earlier) % 60 for earlier, later in pairwise(seconds)} == {1}

    # A need that comes in the middle of a click neither moves the button nor takes the click.
    second, third = (panel.get_by_role("article", name=f"Task {n} needs") for n in (2, 3))
    approve = second.get_by_role("button", name="Approve")
    approve.hover()
    place = approve.bounding_box()
    code.page.mouse.down()
    project.release("fail")
    code.page.mouse.up()
    expect(second).to_be_hidden()
    failed = panel.get_by_role("article", name="Task 1 failed")
    expect(failed.locator("pre")).to_contain_text("199\n200")
    assert third.get_by_role("button", name="Approve").bounding_box() == place
    screenshot(code, "failed")

    # Task 3 is answered elsewhere, just as the pointer is pressed where its button was.
    panel.locator("main").evaluate(_CLICK_WHEN_GONE_JS, "Task 3 needs approval")
    project.planrun("approve", "3")
    expect(panel.locator("main")).to_have_attribute("data-clicked", "Retry")
    panel.get_by_role("button", name="Pause").click()
    project.release("end")
    project.until("paused")
    assert project.view().tasks[0].attempts == 1


_FOUR_CHANGES_JS = """clock => new Promise(resolve => {
    const texts = [];
    new MutationObserver(() => texts.push(clock.textContent) === 4 && resolve(texts))
        .observe(clock, {subtree: true, characterData: true, childList: true});
})"""

# In the page, since a test could not be sure to click within half a second.
_CLICK_WHEN_GONE_JS = """(main, name) => {
    const need = main.querySelector(`[aria-label="${name}"]`);
    const {x, y} = need.querySelector('button').getBoundingClientRect();
    const changes = new MutationObserver(() => {
        if (need.isConnected) return;
        changes.disconnect();
        const button = document.elementFromPoint(x + 5, y + 5);
        for (const type of ['pointerdown', 'pointerup', 'click']) {
            button.dispatchEvent(new PointerEvent(type, {bubbles: true, detail: 1}));
        }
        main.dataset.clicked = button.textContent;
    });
    changes.observe(main, {subtree: true, childList: true});
}"""
