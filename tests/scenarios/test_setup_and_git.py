"""What setup does to git's config and hooks stays in the lane. `tests/e2e` has the real tools."""

import json

import pytest

from tests.support.git_setup import HOOKS_PATHS, give_guard, users_git
from tests.support.project import tasks

MEDDLING = [
    'cp README.md "$(git rev-parse --git-path hooks)/pre-commit"',
    'cp README.md "$(git rev-parse --git-common-dir)/hooks/commit-msg"',
    "cp README.md .git/hooks/post-commit",
    "git config --local core.hooksPath .githooks",
    "git config --global core.hooksPath /nowhere",
    "git config --global --unset user.name",
    "env -u GIT_CONFIG_GLOBAL git config --global user.email setup@example.com",
]


@pytest.mark.parametrize("hooks_path", HOOKS_PATHS)
def test_setup_changes_neither_the_users_git_nor_which_hooks_run(project, hooks_path):
    plan = tasks("shell: `touch a`", "shell: `echo FORBIDDEN > b`")
    project.commit({"planrun.toml": f"setup = {json.dumps(MEDDLING)}", "PLAN.md": plan})
    hooks = give_guard(project, hooks_path)
    before = users_git(project, hooks)

    assert "+FORBIDDEN" in project.run(code=1)
    assert users_git(project, hooks) == before
    assert project.files(project.view().branch) == ["a", "planrun.toml"]
    assert project.git("log", "-1", "--format=%an", project.view().branch) == "Tester"


def test_a_lane_reads_the_global_config_unless_a_command_has_its_own_home(project):
    project.git("config", "--global", "alias.hello", '!echo "a\\b"')
    script = """git hello > "$OUT/seen"; export HOME="$OUT"; git config --global my.key own"""
    project.run(tasks(f"shell: `{script}`"))

    assert project.lines_in("seen") == [project.git("hello")]
    assert "own" in (project.out / ".gitconfig").read_text()


def test_a_global_config_that_the_user_names_is_safe_too(project):
    named = (project.scratch / "home/.gitconfig").rename(project.scratch / "named")
    project.env["GIT_CONFIG_GLOBAL"], before = str(named), named.read_text()
    project.run(tasks("shell: `git config --global --unset user.name`"))

    assert named.read_text() == before
