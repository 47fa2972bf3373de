"""A team and a goal, each with a real agent program. Only the model is scripted."""

from tests.e2e.agents.launch import real_agent
from tests.support.project import tasks

DONE = {"say": '```planrun-report\n{"status": "done"}\n```'}
PLAN = tasks(
    "role: researcher\ndependsOn: []",
    "dependsOn: []\nfiles: greeting.txt",
    "role: tester\ndependsOn: [1, 2]\nfiles: test_greeting.txt\ncheck: `test -s test_greeting.txt`",
)


def test_a_team_plans_and_builds(project):
    project.user_settings(
        'agent = "claude"\napproval = "allowlist"\nchecks = ["true"]\nallow = ["test"]\n'
    )
    with real_agent("claude", project.env, project.scratch) as model:
        model.script = {
            "pm": [{"say": "In scope: one greeting."}],
            "techlead": [{"say": f"````markdown\n{PLAN}````"}],
            "researcher": [{"say": "README.md:1 names the project."}],
            "developer": [{"edit": "greeting.txt", "text": "hello\n"}],
            "tester": [{"edit": "test_greeting.txt", "text": "hello\n"}],
        }
        project.planrun("team", "Add a greeting")

    assert project.ticks("docs/plans/add-a-greeting.md") == "xxx"
    assert (project.read("greeting.txt"), project.view().state) == ("hello\n", "completed")
    told = {role: str(body) for role, body in model.requests}
    assert "In scope: one greeting." in told["techlead"]
    assert "README.md:1 names the project." in told["tester"]
    for role, body in model.requests:
        can_edit = "Write" in {tool["name"] for tool in body["tools"]}
        assert can_edit == (role in ("developer", "tester"))


def test_a_goal_takes_turns_until_its_check_passes(project):
    project.user_settings('agent = "codex"\napproval = "allowlist"\n')
    with real_agent("codex", project.env, project.scratch) as model:
        model.script = {
            "developer:turn-1": [{"edit": "one.txt", "text": "1\n"}, DONE],
            "developer:turn-2": [{"edit": "two.txt", "text": "2\n"}, DONE],
        }
        project.planrun("goal", "Write both files", "--check", "cat one.txt two.txt")

    assert model.heard("two.txt: No such file")
    assert project.subjects()[1:] == ["Turn 1: Write both files", "Turn 2: Write both files"]
    assert (project.view().state, project.is_clean()) == ("completed", True)
