"""A first run with a check that needs a folder outside, in real VS Code."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.e2e.vscode_views import run_panel
from tests.support.project import tasks

pytestmark = pytest.mark.timeout(600)


def test_two_answers_leave_a_run_unattended_in_the_sandbox(project, launch, screenshot):
    project.use_sandbox("landlock")
    Path(project.env["HOME"], "datasets").mkdir()
    project.acp_agent([{"run": "touch a"}])
    project.commit({"PLAN.md": tasks("", settings={"checks": ["touch ~/datasets/index"]})})
    code = launch()
    code.open(project.root, "PLAN.md")
    code.click_lens("Run plan")

    code.wait_for_choice(re.compile("The network stays open"))
    screenshot(code, "unattended")
    code.pick(re.compile("Run unattended, in the sandbox"))
    code.wait_for_choice(re.compile("did not let it write"))
    screenshot(code, "grant")
    code.pick(re.compile("let agents and checks write ~/datasets/"))
    code.wait_for_status("1/1")

    code.run_command("planrun: Show Run Panel")
    expect(run_panel(code).locator("header")).to_contain_text("Sandbox: Landlock")
    expect(run_panel(code).locator(".results")).to_contain_text("can read your keys")
    screenshot(code, "panel")
