import shutil

import pytest

from tests.support.project import tasks

GOOD = tasks("shell: `touch a`")


def no_git(project):
    only_planrun = project.scratch / "bin"
    only_planrun.mkdir()
    (only_planrun / "planrun").symlink_to(shutil.which("planrun", path=project.env["PATH"]))
    project.env["PATH"] = str(only_planrun)
    project.warm = False  # GitPython looks for git as it loads.
    return "git is not on PATH. Install git"


def not_a_repository(project):
    shutil.rmtree(project.root / ".git")
    return "not in a git repository"


def no_commit(project):
    shutil.rmtree(project.root / ".git")
    project.git("init", "-q")
    return "has no commit yet"


def detached_head(project):
    project.git("switch", "-q", "--detach")
    return "git switch -c NAME"


def no_identity(project):
    project.git("config", "--global", "--remove-section", "user")
    return "git config --global user.name"


def no_agent(project):
    project.write({"PLAN.md": tasks("shell: `true`", "")})
    return "Task 2 has no `shell:` line, so it needs an agent"


def unknown_agent(project):
    project.agent("true")
    project.write({"PLAN.md": tasks("agent: scriptd")})
    return "Did you mean `scripted`?"


def plan_with_errors(project):
    project.write({"PLAN.md": tasks("shell: `true`\nconfrim: yes")})
    return "PLAN.md:5:"


def not_text(project):
    project.write({"PLAN.md": b"\x89PNG\r\n\x1a\n\0\0\0"})
    return "cannot be read as a plan"


def no_such_file(project):
    (project.root / "PLAN.md").unlink()
    return "does not exist"


def bad_setting(project):
    project.write({"planrun.toml": "retrys = 2\n"})
    return "planrun.toml: `retrys` is not a setting. The nearest known key is `retries`."


@pytest.mark.parametrize(
    "spoil",
    [
        no_git,
        not_a_repository,
        no_commit,
        detached_head,
        no_identity,
        no_agent,
        unknown_agent,
        plan_with_errors,
        not_text,
        no_such_file,
        bad_setting,
    ],
)
def test_it_gets_a_clear_error_and_changes_nothing(project, spoil):
    def everything():
        return {p: p.is_file() and p.read_bytes() for p in project.root.rglob("*")}

    project.write({"PLAN.md": GOOD})
    expected = spoil(project)
    before = everything()

    assert expected in project.run(code=2)
    assert everything() == before


def test_wrong_names_say_what_there_is(project):
    project.write({"PLAN.md": tasks("confirm: yes\nshell: `true`", "shell: `true`")})
    assert "has no run yet" in project.planrun("approve", "PLAN.md", "1", code=2)
    assert "The tasks are: 1, 2" in project.run(None, "--task", "9", code=2)
    assert "`parallel` is wrong" in project.run(None, "--parallel", "99", code=2)
    project.run(code=3)

    assert "not waiting for approval" in project.planrun("approve", "PLAN.md", "2", code=2)
    assert "neither a plan nor a run" in project.planrun("watch", "nothing", code=2)


def test_a_goal_is_not_written_through_a_link(project):
    project.write({"src/.gitignore": "*.o\n", ".planrun/notes": ""})
    (project.root / ".planrun/goals").symlink_to("../src")
    assert "is a link" in project.planrun("goal", "Greet", "--check", "true", code=2)
    assert project.read("src/.gitignore") == "*.o\n"
