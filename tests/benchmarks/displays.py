"""How far each display in real VS Code falls behind the journal, in a busy run."""

import statistics
import time
from contextlib import closing

from planrun.engine.messages import events as ev
from planrun.store.journal import Journal
from tests.benchmarks.figures import scratch_project
from tests.benchmarks.unattended_vscode import UnattendedVSCode
from tests.e2e.vscode_views import Sidebar, run_panel
from tests.support.machine import ROOT

TASKS, LANES, IN_VIEW, GATES = 300, 8, 10, 3
BUDGET_MS = 1000

# Each reading is a number that only rises. For each, the page notes when it first showed what.
_WATCH_JS = """readings => {
    const read = new Function(`return (${readings})()`);
    self.seen = {};
    setInterval(() => {
        for (const [name, value] of Object.entries(read())) {
            const shown = (self.seen[name] ??= []);
            if (value > (shown.at(-1)?.[0] ?? 0)) shown.push([value, Date.now() / 1000]);
        }
    }, 50);
}"""
_WINDOW_JS = r"""() => {
    const all = selector => [...document.querySelectorAll(selector)];
    const texts = selector => all(selector).map(node => node.textContent.replaceAll('\u00a0', ' '));
    const count = selector =>
        Math.max(0, ...texts(selector).map(t => +/(\d+)\/\d/.exec(t)?.[1] || 0));
    const having = (selector, pattern) => texts(selector).filter(text => pattern.test(text)).length;
    // Asking for a style is slow, so it is done once for each kind of mark.
    const isDone = glyph => ((self.kinds ??= {})[glyph.className] ??= atob(decodeURIComponent(
        /base64,([^"]+)/.exec(getComputedStyle(glyph).backgroundImage)?.[1] ?? ''
    ))).includes('planrun-done');
    return {
        'Status bar': count('.statusbar-item[id="planrun.planrun.status"]'),
        'Title lens': count('.codelens-decoration'),
        'Plans': count('.sidebar .monaco-list-row[aria-level="1"]'),
        'Needs You': +all('.sidebar .monaco-list-row[aria-level="1"]')
            .find(row => /needs approval/.test(row.textContent))?.ariaSetSize || 0,
        "Tasks' lenses": having('.codelens-decoration', /verified/),
        'Marks': all('.glyph-margin-widgets .cgmr').filter(isDone).length,
        'Boxes': having('.view-line', /\[x\]/),
    };
}"""
_PANEL_JS = r"""() => ({
    'Run panel': +/(\d+) of \d/.exec(document.querySelector('header')?.textContent)?.[1] || 0,
})"""


def plan():
    """Each task in view, and each gate, waits for a batch of others, so they come all through."""
    watched = IN_VIEW + GATES
    rest = range(watched + 1, TASKS + 1)
    needs, size = {}, len(rest) // watched
    # The gates are the last of the watched tasks, and wait for batches in the middle.
    order = sorted(range(1, watched + 1), key=lambda n: n if n <= IN_VIEW else 2.5 * (n - IN_VIEW))
    for index, number in enumerate(order):
        *batch, last = rest[index * size : (index + 1) * size]
        needs |= {last: batch, number: [last]}
    lines = [f"---\nplanrun: {{parallel: {LANES}}}\n---\n# Busy\n"]
    for number in range(1, TASKS + 1):
        gate = "confirm: yes\n" if IN_VIEW < number <= watched else ""
        lines.append(
            f"### Task {number}: Part {number}\n{gate}dependsOn: {needs.get(number, [])}\n"
            f"shell: `sleep 1; touch part-{number}`\n- [ ] Do it\n"
        )
    return "".join(lines)


def watch(project):
    """By display: each value that it showed, and when."""
    vsix, settings = ROOT / "dist" / "planrun.vsix", {"editor.lineHeight": 14}
    with UnattendedVSCode(
        project.scratch / "vscode", vsix=vsix, env=project.env, settings=settings
    ) as code:
        code.open(project.root, "PLAN.md")
        code.wait_for_lens("Run plan")
        Sidebar(code).show()
        code.run_command("planrun: Show Run Panel")
        panel = run_panel(code).locator("body")
        code.click_tab("PLAN.md")
        code.page.evaluate(_WATCH_JS, _WINDOW_JS)
        panel.evaluate(f"(_, readings) => ({_WATCH_JS})(readings)", _PANEL_JS)
        with code.unattended():
            project.planrun("run", "PLAN.md", "--detach")
            project.planrun("watch", "PLAN.md", code=3)
            time.sleep(5)
        code.wait_for_lens(f"{TASKS - GATES}/{TASKS} · waiting")
        panel = run_panel(code).locator("body")
        return code.page.evaluate("self.seen") | panel.evaluate("() => self.seen")


def main():
    with scratch_project() as project:
        project.commit({"PLAN.md": plan()})
        seen = watch(project)
        with closing(Journal(project.root / ".git/planrun/journal.db")) as journal:
            records = journal.records(project.view().id)
    accepted = [record for record in records if isinstance(record.event, ev.TaskAccepted)]
    gates = [record for record in records if isinstance(record.event, ev.GateOpened)]
    pace = len(accepted) / (accepted[-1].at - accepted[0].at)
    print(f"{TASKS} tasks in {LANES} lanes, {pace:.1f} accepted a second")
    for name, shown in seen.items():
        events = gates if name == "Needs You" else accepted
        if name in ("Tasks' lenses", "Marks", "Boxes"):
            events = [each for each in accepted if int(each.event.task) <= shown[-1][0]]
        lags_ms = [
            1000 * (next(at for value, at in shown if value >= number) - record.at)
            for number, record in enumerate(events, 1)
        ]
        verdict = "met" if max(lags_ms) <= BUDGET_MS else "MISSED"
        late = sum(lag > BUDGET_MS for lag in lags_ms)
        print(
            f"{name}: median {statistics.median(lags_ms):.0f} ms, worst {max(lags_ms):.0f} ms, "
            f"{late} of {len(lags_ms)} late (at most {BUDGET_MS} ms: {verdict})",
            flush=True,
        )
