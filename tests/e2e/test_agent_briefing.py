"""Real agents can read the files that their prompt points to, and need no permission for it."""

import json

import pytest

from tests.e2e.agents.launch import ALL_AGENTS, real_agent
from tests.support.project import tasks

pytestmark = pytest.mark.extra

ANSWERS = {"say": '```planrun-report\n{"status": "done", "summary": "Read it."}\n```'}


@pytest.mark.parametrize("agent", ALL_AGENTS)
def test_a_read_only_role_reads_an_ignored_plan(project, agent):
    project.commit({".gitignore": "PLAN.md\n.planrun/\n"})
    project.write({"PLAN.md": tasks("confirm: yes\nrole: researcher", "Said only in part two.")})
    project.user_settings(f'agent = "{agent}"\napproval = "ask"\nchecks = []\n')

    with real_agent(agent, project.env, project.scratch) as model:
        project.run(None, "--task", "1", code=3)
        [run] = (project.root / ".git/planrun/runs").iterdir()
        file = f"{run}/briefing-1" if agent == "gemini" else "$LANE/.planrun/briefing"
        read = {"read": f"{file}/plan.md"}
        if agent == "codex":
            read = {"unasked": "cat .planrun/briefing/plan.md"}
        model.script = {"researcher": [read, ANSWERS]}
        project.planrun("approve", "PLAN.md", "1")
        project.planrun("watch", "PLAN.md")

    first = json.dumps(model.requests[0][1])
    assert file.removeprefix("$LANE/") in first and "Said only in part two." not in first
    assert model.heard("Said only in part two.") and project.decisions() == []
