"""A plan in an agent's own folder, in real VS Code."""

import pytest

from tests.e2e.vscode_views import Sidebar
from tests.scenarios.test_outside_plans import GATED, plan_at_home

pytestmark = pytest.mark.timeout(600)


@pytest.mark.extra
def test_it_runs_against_the_workspace_folder(project, launch, screenshot):
    plan = plan_at_home(project, GATED)
    project.git("init", "-q", plan.parents[1])
    code = launch()
    code.open(project.root, str(plan))

    code.click_lens("Run plan")
    code.notification("runs against project")
    code.wait_for_line("[x] Do part 1")
    sidebar = Sidebar(code)
    sidebar.show()
    sidebar.row("Plans", "Part 2")
    screenshot(code, "gate")

    code.click_lens("Approve", above="Task 2")
    code.wait_for_status("2/2")
    code.wait_for_line("[x] Do part 2")
    code.wait_until_saved()
    project.until("completed")
    assert (project.ticks(plan), project.files(), project.is_clean()) == (
        "xx",
        ["one", "two"],
        True,
    )
