"""Hooks that are defined in git's config. `make test-newest-git` has a git that knows them."""

import pytest

from planrun.repo.git import CONFIG_HOOKS_SINCE, installed_version
from tests.support.project import tasks

pytestmark = pytest.mark.skipif(installed_version() < CONFIG_HOOKS_SINCE, reason="git is too old")
GUARD = "! git diff --cached | grep FORBIDDEN"


def define(project, name, command, *events, scope="--local"):
    project.git("config", scope, f"hook.{name}.command", command)
    for event in events:
        project.git("config", scope, "--add", f"hook.{name}.event", event)


@pytest.mark.parametrize("flags", [[], ["--in-place"]], ids=["in a lane", "in place"])
@pytest.mark.parametrize("scope", ["--local", "--global"])
def test_a_guard_refuses_a_tasks_commit(project, flags, scope):
    project.commit({"PLAN.md": tasks("shell: `echo FORBIDDEN > a`")})
    define(project, "guard", GUARD, "pre-commit", scope=scope)

    assert "+FORBIDDEN" in project.run(None, *flags, code=1)
    assert project.files() == []


def test_a_guard_refuses_the_users_included_changes(project):
    project.commit({"PLAN.md": tasks("shell: `true`")})
    define(project, "guard", GUARD, "pre-commit")
    project.write({"a": "FORBIDDEN\n"})

    assert "+FORBIDDEN" in project.run(None, "--include-changes", code=3)
    assert project.files() == []


def test_setup_cannot_switch_a_guard_off(project):
    setup = ["git config hook.guard.enabled false", "git config --global hook.guard.command true"]
    project.commit({"PLAN.md": tasks("shell: `echo FORBIDDEN > a`")})
    project.commit({"planrun.toml": f"setup = {setup}"})
    define(project, "guard", GUARD, "pre-commit", scope="--global")

    assert "+FORBIDDEN" in project.run(code=1)


def test_they_run_as_for_a_commit_of_the_users_own(project):
    project.commit({"PLAN.md": tasks("shell: `touch a`")})
    (project.scratch / "log").write_text('echo "$1:$(basename "$2"):$3" >> "$OUT/ran"')
    log = f"sh {project.scratch / 'log'}"
    define(project, "Z.first", f"{log} global", "pre-commit", "commit-msg", scope="--global")
    define(project, "second", f"{log} local", "pre-commit", "prepare-commit-msg", "post-commit")
    define(project, "off", f"{log} disabled", "pre-commit", scope="--global")
    project.git("config", "hook.off.enabled", "false")
    define(project, "reset", f"{log} reset", "pre-commit", "")
    project.hook("pre-commit", f"{log} file")
    project.git("commit", "--allow-empty", "-m", "Mine")
    by_git = project.lines_in("ran")
    project.run()

    assert (len(by_git), project.lines_in("ran")) == (6, by_git * 2)


def test_none_fires_for_planruns_own_use_of_git(project):
    steps = ("files: a\nshell: `touch a`", "files: b\nshell: `touch b`", "confirm: yes\nshell: `:`")
    project.commit({"PLAN.md": tasks(*steps)})
    events = ("post-checkout", "post-index-change", "reference-transaction", "post-merge")
    for event in (*events, "post-rewrite", "pre-merge-commit"):
        define(project, f"log-{event}", f'echo {event} >> "$OUT/ran"; :', event, scope="--global")
    project.run(code=3)
    project.planrun("cancel")
    project.planrun("cleanup")

    assert project.lines_in("ran") == []
