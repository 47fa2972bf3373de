"""A plan that lies outside the repository runs against the one at hand."""

import json
from pathlib import Path

import pytest

from planrun.errors import PlanrunError
from planrun.service.plans import workspace
from tests.support.chat import chat_with
from tests.support.project import tasks

GATED = tasks("shell: `touch one`", "confirm: yes\nshell: `touch two`")


def plan_at_home(project, text, name=".claude/plans/x.md"):
    path = Path(project.env["HOME"], name)
    project.write({path: text})
    return path


def test_it_is_run_steered_and_ticked_and_no_commit_has_it_or_its_place(project):
    plan = plan_at_home(project, tasks("", "confirm: yes\nshell: `touch two`", "shell: `false`"))
    project.git("init", "-q", project.env["HOME"])
    project.commit({"planrun.toml": 'checks = ["test -e README.md"]\narchive = true\n'})
    project.agent("touch one", settings='review = "off"')
    assert "no-check" not in project.planrun("lint", plan)
    assert f"against {project.root}" in project.planrun("run", plan, "--dry-run")

    assert f"started against {project.root}" in project.planrun("run", plan, code=3)
    assert project.ticks(plan) == "x  "
    assert ".claude" not in project.prompt(1)
    project.planrun("skip", plan, "3")
    project.edit("touch two", "touch second", plan)
    project.planrun("amend", plan)
    project.planrun("approve", plan, "2")
    project.planrun("watch", plan)

    assert (project.ticks(plan), project.is_clean()) == ("xx ", True)
    assert project.files() == ["one", "planrun.toml", "second"]
    history = project.every_object() + project.git("for-each-ref")
    assert ".claude" not in history
    assert "Do part" not in history
    assert not Path(project.env["HOME"], ".git/planrun").exists()
    assert "second" in project.planrun("diff", plan)
    assert "2 hold" in project.planrun("verify", plan)
    project.planrun("rollback", plan, "2")
    assert (project.ticks(plan), project.files()) == ("x  ", ["one", "planrun.toml"])


def test_one_repository_has_it_at_a_time_and_a_recovery_takes_it_along(project):
    plan, other = plan_at_home(project, GATED), project.scratch / "other"
    project.git("clone", "-q", ".", other)
    project.planrun("run", plan, code=3)
    for command in (["run"], ["run", "--dry-run"], ["resume"]):
        assert f"against {project.root}" in project.planrun(*command, plan, cwd=other, code=2)

    clone = project.scratch / "clone"
    assert f"cd {clone} && " in project.planrun("recover", plan, clone, "--apply", "--yes")
    assert f"against {clone}" in project.planrun("run", plan, code=2)
    project.planrun("resume", plan, cwd=clone, code=3)
    assert project.ticks(plan) == "x "


def test_a_link_to_it_is_the_projects_plan_and_no_uncommitted_change(project):
    plan = plan_at_home(project, tasks("shell: `touch one`"))
    link = project.root / "PLAN.md"
    link.symlink_to(plan)
    assert "Part 1" in project.planrun("show")
    project.planrun("run", link, "--in-place", cwd=project.scratch)
    assert (project.ticks(plan), project.files(), link.is_symlink()) == ("x", ["one"], True)


async def test_a_chat_runs_it_against_the_servers_root(project):
    plan = plan_at_home(project, tasks("shell: `touch one`"))
    async with chat_with(project, "--root", project.root, cwd=project.scratch) as chat:
        await chat.call("run_plan", plan="~/.claude/plans/x.md")
        await chat.call("run_status", run=str(plan))
    assert (project.ticks(plan), project.files()) == ("x", ["one"])


def test_a_tech_lead_revises_it_where_it_is(project):
    plan = plan_at_home(project, tasks("shell: `touch one`"))
    (project.out / "draft").write_text(GATED)
    project.agent('cat "$OUT/draft"')
    project.planrun("team", "Add a part", "--revise", plan, code=3)
    project.planrun("approve", "2")
    project.planrun("watch")
    assert len(json.loads(project.planrun("show", plan, "--json"))["tasks"]) == 2
    assert (project.subjects(), project.is_clean()) == (["Start"], True)


@pytest.mark.parametrize(
    ("repositories", "plan", "cwd", "wanted"),
    [
        ("app", "tmp/x.md", "app/src", "app"),
        ("app notes", "notes/x.md", "app", "notes"),
        ("app home", "home/notes/x.md", "app", "app"),
        ("app home/.claude", "home/.claude/plans/x.md", "app", "app"),
        ("app home/.claude/plans", "home/.claude/plans/x.md", "app", "app"),
        ("app dotfiles", "dotfiles/cursor/plans/x.plan.md", "app", "app"),
        ("app home/.claude/trees/a", "home/.claude/trees/a/x.md", "app", "home/.claude/trees/a"),
        ("home", "home/PLAN.md", "home", "home"),
        ("home", "home/.claude/plans/x.md", "home/app", None),
        ("home", "tmp/x.md", "home", None),
        ("home/.claude", "home/.claude/plans/x.md", "home/.claude/plans", None),
        ("", "home/.claude/plans/x.md", "home/.claude/plans", None),
        ("", "plans/x.md", "plans", None),
    ],
)
def test_which_repository(tmp_path, monkeypatch, repositories, plan, cwd, wanted):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for name in repositories.split():
        (tmp_path / name / ".git").mkdir(parents=True)
        (tmp_path / name / ".git/HEAD").touch()
    (tmp_path / "home").mkdir(exist_ok=True)
    (tmp_path / "home/.cursor").symlink_to(tmp_path / "dotfiles/cursor")
    if wanted:
        assert workspace.repository_for(tmp_path / plan, tmp_path / cwd).root == tmp_path / wanted
    else:
        with pytest.raises(PlanrunError, match="from within the project") as refusal:
            workspace.repository_for(tmp_path / plan, tmp_path / cwd)
        assert "git init" not in str(refusal.value)
