"""A real chat agent, given the server by the line in the docs. Only the model is scripted."""

import re
import shlex
import shutil
import sys

import pytest

from planrun.service.chat.checklist.api import ChatChecklist
from tests.e2e.agents.launch import HERE, real_agent
from tests.e2e.agents.model import PORT
from tests.support.machine import ROOT, wait_for

pytestmark = pytest.mark.timeout(600)

PLAN = ".planrun/plans/default.md"


def claude(project, model, *arguments):
    """Claude Code itself, not its ACP adapter, in a network that has nothing but the model."""
    program = min(HERE.glob("node_modules/@anthropic-ai/claude-agent-sdk-linux-*/claude"))
    isolate = [sys.executable, "-I", "-S", HERE / "isolate.py", model.socket_path, PORT]
    unshare = ["env", "-u", "HTTPS_PROXY", shutil.which("unshare"), "-rn"]
    project.sh(*unshare, *isolate, program, *arguments)


def have_it_call(project, model, **calls):
    steps = [{"tool": f"mcp__planrun__{tool}", "input": given} for tool, given in calls.items()]
    model.script = {"*": steps}
    claude(project, model, "-p", "Go on", "--allowedTools", "mcp__planrun")


@pytest.mark.extra
def test_claude_keeps_a_plan_and_vs_code_shows_its_tick(project, launch, screenshot, monkeypatch):
    [line] = re.findall(r"`claude (mcp add [^`]+)`", (ROOT / "docs/mcp.md").read_text())
    with real_agent("claude", project.env, project.scratch) as model:
        claude(project, model, *shlex.split(line))
        plan = {"title": "Greet", "steps": ["Write it", "Test it"]}
        have_it_call(project, model, update_plan=plan, start_step={"step": 1})
        code = launch()
        code.open(project.root, PLAN)
        code.wait_for_line("[-] Write it")
        code.wait_for_lens("Run plan")
        # Dirty, yet the same as its file, as it is half-way through a save.
        code.click_line("Test it")
        code.type("x")
        code.press("Backspace")
        wait_for(code.is_dirty, "the buffer is dirty")
        have_it_call(project, model, complete_step={"step": 1})
        assert model.heard("Next is step 2: Test it")
    code.wait_for_line("[x] Write it")
    label = re.compile(r"ticked,\snot\sverified")
    code.page.locator(".codelens-decoration", has_text=label).wait_for()
    code.wait_for_status("1/2")
    code.wait_until_saved()
    screenshot(code, "ticked")
    wait_for(lambda: project.ticks(PLAN) == "x ", "the tick is on the disk")
    assert project.is_clean()

    monkeypatch.setenv("XDG_CONFIG_HOME", project.env["XDG_CONFIG_HOME"])
    planner = ChatChecklist(project.root, "default")
    code.click_line("Test it")
    code.press("ControlOrMeta+Home")
    code.press("End")
    code.type(" everyone")
    code.wait_for_line("# Greet everyone")
    planner.complete(2)
    code.wait_for_line("[x] Test it")
    planner.update("Part", ["Wave"])
    assert code.is_dirty()
    code.press("ControlOrMeta+S")
    wait_for(lambda: project.read(PLAN) == "# Part\n\n- [ ] Wave\n", "the new plan is saved")
    [copy] = project.root.glob(".planrun/planner/earlier/*")
    assert copy.read_text() == "# Greet everyone\n\n- [x] Write it\n- [x] Test it\n"
    assert code.notifications() == []
