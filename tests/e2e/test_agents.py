"""Real agents, driven through the real command line. Only the model is scripted."""

import json

import psutil
import pytest

from planrun.runtime.runs.repository import Repository
from planrun.workers.agents.profiles import PROFILES
from tests.e2e.agents.launch import AGENTS, real_agent
from tests.support.machine import wait_for
from tests.support.project import tasks

CHANGING_TOOLS = {"Bash", "Write", "Edit", "bash", "write", "edit"}
LOOSE_SETTINGS = {
    ".claude/settings.json": {"permissions": {"allow": ["Bash"], "defaultMode": "acceptEdits"}},
    "opencode.json": {"agent": {"build": {"permission": {"bash": "allow"}}}},
}


@pytest.fixture(params=AGENTS)
def agent(request):
    return request.param


@pytest.fixture
def model(agent, project):
    project.user_settings(f'agent = "{agent}"\napproval = "allowlist"\n')
    with real_agent(agent, project.env, project.scratch) as model:
        yield model


def state_of(project):
    repository = Repository.at(project.root)
    try:
        return repository.run(repository.listed()[0].id).state
    finally:
        repository.close()


def until_asked(project, command):
    def asked():
        return any(command in prompt.message for prompt in project.view().prompts)

    wait_for(asked, f"it asks to run {command}")
    assert project.states() == ["needs_approval"]


def test_a_two_task_plan_lands_whatever_its_prose_mentions(project, model, agent):
    model.script = {
        "developer:1": [
            {"edit": "one.txt", "text": "one\n"},
            {"say": "I handled the rate limit (status: 429), and API Error: 404 too."},
        ],
        "developer:2": [{"edit": "two.txt", "text": "two\n"}, {"run": "test -f two.txt"}],
    }
    project.run(tasks("check: `test -f one.txt`", "check: `test -f two.txt`"))
    run = project.status()
    assert (run["state"], run["landed"]) == ("completed", True)
    assert [(task["state"], task["attempts"]) for task in run["tasks"]] == [("done", 1)] * 2
    assert (project.read("one.txt"), project.read("two.txt")) == ("one\n", "two\n")
    assert project.ticks() == "xx"
    assert project.is_clean()
    assert project.view().spent.tokens
    assert "$ test -f two.txt" in project.planrun("log", "PLAN.md", "2")
    offered = {
        tool.get("function", tool).get("name")
        for role, body in model.requests
        for tool in body["tools"]
        if role == "reviewer"
    }
    # Codex keeps its tools, and is held by its sandbox instead.
    assert offered and (agent == "codex" or not offered & CHANGING_TOOLS)


def test_one_command_is_approved_and_another_denied(project, model):
    project.commit({name: json.dumps(settings) for name, settings in LOOSE_SETTINGS.items()})
    model.script = {
        "developer": [
            {"run": "touch approved"},
            {"run": "touch denied"},
            {"until": "Write instead.txt"},
            {"edit": "instead.txt", "text": "as told\n"},
        ]
    }
    project.run(tasks("check: `test -f approved`", settings={"review": "off"}), "--detach")
    until_asked(project, "touch approved")
    project.planrun("approve", "PLAN.md", "1")
    until_asked(project, "touch denied")
    project.planrun("reject", "PLAN.md", "1", "--reason", "Write instead.txt")
    project.until("completed")
    assert (project.root / "approved").exists()
    assert not (project.root / "denied").exists()
    assert project.read("instead.txt") == "as told\n"
    assert project.status()["tasks"][0]["attempts"] == 1


def test_a_cancel_in_the_middle_of_a_command_leaves_nothing_running(project, model):
    begun = project.out / "command.begun"
    model.script = {"developer": [{"run": f"setsid sleep 600 & echo $! > {begun}; sleep 600"}]}
    project.run(tasks("check: `true`"), "--detach", "--approval", "all")
    detached = psutil.Process(project.begun("command"))
    project.planrun("cancel", "PLAN.md")
    project.until("cancelled")
    assert not detached.is_running()
    wait_for(lambda: not project.own_processes(), "the controller ends too")
    assert project.ticks() == " "


@pytest.mark.parametrize(("status", "kind"), [(429, "rate-limit"), (401, "login")])
def test_the_providers_refusal_blocks_and_spends_no_retry(project, model, agent, status, kind):
    model.script = {"developer": [{"status": status}]}
    # With no retries to spend, anything counted as the task's own failure would fail it.
    project.run(tasks("check: `true`\nretries: 0"), "--detach")
    wait_for(lambda: project.states()[0] in ("blocked", "failed"), "the attempt ends")
    assert project.states() == ["blocked"]
    [task] = state_of(project).tasks.values()
    assert task.block.kind == kind
    assert task.block.needs_person == (kind == "login")
    if kind == "login":
        assert PROFILES[agent].login in " ".join(project.planrun("status").split())
