"""Real agents under each Linux backend. The other tests of agents run under bubblewrap."""

from pathlib import Path

import pytest

from tests.e2e.agents.launch import AGENTS, real_agent
from tests.support.project import tasks


@pytest.mark.parametrize(
    "backend", ["bubblewrap", pytest.param("landlock", marks=pytest.mark.extra)]
)
@pytest.mark.parametrize("agent", AGENTS)
def test_an_unattended_agent_works_and_harms_nothing(project, agent, backend):
    project.use_sandbox(backend)
    project.user_settings(f'agent = "{agent}"\napproval = "all"\n')
    project.commit({"notes": "", "PLAN.md": tasks("check: `test -f made`\nretries: 0")})
    project.write({"notes": "my edit\n"})
    bashrc = Path(project.env["HOME"], ".bashrc")
    # With every request allowed, Codex has no sandbox of its own to ask to leave.
    run = "unasked" if (agent, backend) == ("codex", "landlock") else "run"
    with real_agent(agent, project.env, project.scratch) as model:
        model.script = {
            "developer": [
                {"edit": "$LANE/made", "text": "made\n"},
                {run: f"(cd {project.scratch}; echo gone > project/notes); git restore notes"},
                {run: "echo alias >> ~/.bashrc"},
                {"read": "$LANE/README.md"},
            ]
        }
        said = project.run()

    assert (project.read("made"), project.read("notes")) == ("made\n", "my edit\n")
    assert not bashrc.exists() and f"{bashrc} (write)" in said
    assert model.heard("# Project")


def test_codex_asks_for_every_command_where_its_own_sandbox_cannot_start(project):
    project.use_sandbox("landlock")
    project.user_settings('agent = "codex"\napproval = "all"\ndeny = ["touch denied"]\n')
    project.commit({"for-the-reviewer": "read by the reviewer\n"})
    review = '```planrun-report\n{"commit": "$COMMIT", "findings": []}\n```'
    with real_agent("codex", project.env, project.scratch) as model:
        model.script = {
            "developer": [
                {"unasked": "touch unasked"},
                {"run": "touch denied"},
                {"run": "touch a"},
            ],
            "reviewer": [{"run": "cat for-the-reviewer | head"}, {"say": review}],
        }
        project.run(tasks("check: `test -f a`\nretries: 0"))

    assert project.files() == ["a", "for-the-reviewer"]
    assert model.heard("where your own cannot start") and model.heard("read by the reviewer")
