"""A new user's first minutes, with nothing but the .vsix."""

import json
import re
import shutil
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from tests.e2e.vscode_views import Sidebar
from tests.support.machine import ROOT, make_bin

pytestmark = pytest.mark.timeout(900)


def controller_of(project):
    """Of the demo, which the extension keeps in its own storage."""
    [record] = project.scratch.glob("vscode/data/**/.git/planrun/runs/*/controller.json")
    return psutil.Process(json.loads(record.read_text())["pid"])


def test_the_vsix_alone_installs_a_server_and_leads_to_a_first_run(project, launch, screenshot):
    tools = make_bin(project.scratch / "tools")
    (tools / "planrun").unlink()
    python = (tools / "python3").readlink()
    (tools / "python3").unlink()
    project.env["PATH"] = str(tools)
    assert shutil.which("planrun", path=project.env["PATH"]) is None
    code = launch()
    code.open(project.root)
    sidebar = Sidebar(code)
    sidebar.show()

    code.notification("It needs uv, or Python 3.11 or later")
    screenshot(code, "no-python")
    (tools / "python3").symlink_to(python)
    code.click_notification("Try Again")
    code.notification("Installing planrun's server: fetching")
    code.run_command("planrun: Get Started")
    code.page.get_by_role("button", name="Open the Demo", exact=True).wait_for()
    screenshot(code, "installing")
    expect(sidebar.pane("Plans")).to_contain_text("no plan yet", timeout=600_000)

    code.page.get_by_role("button", name="Open the Demo", exact=True).click()
    code.click_lens("Run plan")
    sidebar.row("Needs You", "Task 3 needs approval")
    private_python = Path(controller_of(project).cmdline()[0])
    assert private_python.is_relative_to(project.scratch / "vscode" / "data")
    sidebar.click("Needs You", "Task 3 needs approval", "Approve")
    code.wait_for_status("completed · 3/3")

    def normal(text):
        return re.sub(r"[-_]", "-", text.lower())

    listed = json.loads(project.sh(private_python, "-m", "pip", "list", "--format=json").stdout)
    installed = {normal(f"{each['name']}=={each['version']}") for each in listed}
    pins = normal((ROOT / "constraints.txt").read_text()).splitlines()
    unpinned = installed - {pin.partition(";")[0].strip() for pin in pins}
    assert {pin.partition("==")[0] for pin in unpinned} - {"pip", "setuptools"} == {"planrun"}

    code.run_command("Notifications: Clear All Notifications")
    code.run_command("planrun: New Plan")
    code.answer("Costs $1 ${less}", prompt="The plan's title")
    code.wait_for_line("# Costs $1 ${less}")
    code.click_lens("Run plan")
    code.click_notification("Choose an agent")
    code.wait_for_choice("Claude Code")
    screenshot(code, "agents")
    code.press("Escape")
    assert "### Task 1: First task" in project.read("docs/plans/costs-1-less.md")
    sidebar.row("Plans", "0/1 Costs $1 ${less}")
