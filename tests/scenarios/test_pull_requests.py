"""A run lands by a pull request, against a local remote and a stand-in for the forge's tool."""

import os
from unittest import mock

import pytest

from planrun.service import Delegation
from tests.support.forge import install_forge
from tests.support.made_up import GITHUB_TOKEN
from tests.support.opened import commit_in, opened
from tests.support.project import tasks
from tests.support.remote import Remote

BY_REQUEST = {"checks": ["test ! -e broken"], "land": "pr", "review": "off"}
TWO = ("shell: `echo a > a`", "shell: `echo b > b`")


@pytest.mark.parametrize("tool", ["gh", "glab"])
def test_a_request_is_opened_updated_and_known_once_it_is_squashed(project, tool):
    forge, remote = install_forge(project, tool), Remote(project, tasks(*TWO, settings=BY_REQUEST))
    project.agent("touch fixed")
    project.git("tag", "-a", "-m", "Mine", "v1")
    project.git("config", "push.followTags", "true")
    main = project.git("rev-parse", "main")
    said, branch = project.run(), project.view().branch

    [request] = forge.requests
    assert (request["branch"], request["base"], request["title"]) == (branch, "main", "Plan")
    assert "**completed**, 2 of 2" in request["body"] and request["url"] in said
    assert remote.files(branch) == ["a", "b"] and not project.status()["landed"]

    project.commit({"private": ""}, "Not for the request")
    remote.commit(branch, "suggested", "")
    project.planrun("comment", "Fix it")
    project.planrun("resume")
    project.git("reset", "-q", "--hard", "HEAD^")
    project.planrun("land")

    [request] = forge.requests
    assert "Fix it" in request["body"] and remote.files(branch) == ["a", "b", "fixed", "suggested"]
    assert project.lines_in("pushes") == [f"refs/heads/{branch}"] * 3
    assert project.git("rev-parse", "main") == main and project.is_clean()

    remote.squash(branch)
    project.planrun("land")
    assert project.status()["landed"] and project.git("rev-parse", "main") == main
    project.git("pull", "-q")
    status = project.status()
    assert status["landed"] and [task["verified"] for task in status["tasks"]] == [True, True]
    assert "Nothing is left" in project.run() and project.is_clean() and project.ticks() == "xx"
    assert project.subjects() == ["Start", "Add the plan", "Plan (#1)"]


def test_land_pr_with_no_tool_says_how_and_leaves_the_plan_ready_to_pull(project):
    plan = tasks(TWO[0], "confirm: yes\nshell: `true`", settings=BY_REQUEST | {"land": "ask"})
    project.run(plan, code=3)
    project.planrun("skip", "2")
    project.planrun("watch")
    assert "needs a remote" in project.planrun("land", "--pr", code=2) and project.ticks() == "x "
    project.git("clone", "-q", "--bare", ".", "../remote.git")
    project.git("remote", "add", "origin", "../remote.git")

    said, branch = project.planrun("land", "--pr"), project.view().branch
    assert "gh" in said and branch in said and project.read() == plan
    project.git("-C", "../remote.git", "branch", "-f", "main", branch)
    project.git("pull", "-q", "origin", "main")
    assert project.status()["landed"] and project.ticks() == "x " and project.is_clean()


def test_a_refused_push_and_a_failing_tool_lose_nothing(project):
    forge, remote = install_forge(project), Remote(project, tasks(TWO[0], settings=BY_REQUEST))
    project.hook("pre-push", '[ -e "$OUT/may-push" ] || { echo Not today; exit 1; } >&2')
    assert "Not today" in project.run() and project.lines_in("pushes") == []

    project.release("may-push")
    forge.refuse(create="HTTP 403")
    assert "HTTP 403" in project.planrun("land") and forge.requests == []
    forge.refuse()
    project.planrun("land")
    assert len(forge.requests) == len(project.lines_in("pushes")) == 1
    assert remote.files(project.view().branch) == ["a"]


def test_a_conflict_with_the_remote_and_a_rollback_need_no_force(project):
    install_forge(project)
    remote = Remote(project, tasks(*TWO, settings=BY_REQUEST))
    project.agent("echo both > a")
    project.run()
    branch = project.view().branch
    project.planrun("rollback", "2")
    project.planrun("skip", "2")
    remote.commit("main", "a", "theirs\n")
    project.planrun("resume")

    assert remote.files(branch) == ["a"]
    remote.squash(branch)
    assert remote.git("show", "HEAD:a") == "both"


def push_by_hand(project, remote, branch):
    project.git("push", "-q", "origin", branch)


def rebase_on_the_forge(project, remote, branch):
    project.planrun("land", "--pr")
    remote.commit("main", "theirs", "")
    remote.git("rebase", "-q", "origin/main", f"origin/{branch}")
    project.git("-C", remote.path, "fetch", "-q", "../colleague", f"+HEAD:{branch}")


def squash_on_the_forge(project, remote, branch):
    project.planrun("land", "--pr")
    remote.squash(branch)


@pytest.mark.parametrize("copy", [push_by_hand, rebase_on_the_forge, squash_on_the_forge])
def test_a_copy_on_the_remote_brings_no_rolled_back_work_back(project, copy):
    install_forge(project)
    remote = Remote(project, tasks(*TWO, settings=BY_REQUEST | {"land": "ask"}))
    project.run()
    branch = project.view().branch
    copy(project, remote, branch)

    for command in ("rollback 2", "skip 2", "resume", "land --pr"):
        project.planrun(*command.split())
    assert not project.status()["landed"]
    remote.squash(branch)
    assert {"a", "b"} & set(remote.files("main")) == {"a"}


@pytest.mark.parametrize("plan_is", ["untracked", "edited", "unpushed"])
def test_the_advice_brings_a_merged_request_home_wherever_the_plan_is(project, plan_is):
    plan = tasks(*TWO, settings=BY_REQUEST)
    install_forge(project)
    remote = Remote(project, "# An older plan\n")
    if plan_is == "untracked":
        project.git("rm", "-q", "PLAN.md")
        project.git("commit", "-q", "-m", "No plan")
        project.git("push", "-q")
    project.write({"PLAN.md": plan})
    if plan_is == "unpushed":
        project.git("commit", "-q", "-a", "-m", "A new plan")
    project.run()
    assert "known to be merged" in project.planrun("land", "--pull", code=2)
    remote.squash(project.view().branch)
    remote.commit("main", "theirs", "")
    project.planrun("land")

    project.sh("sh", "-c", project.status()["next"])
    assert project.files() == ["a", "b", "theirs"] and project.ticks() == "xx"
    assert project.is_clean() and project.git("diff", "main", "origin/main") == ""
    assert "Part 1" not in project.subjects() and "Nothing is left" in project.run()


def test_a_commit_for_the_run_is_not_forgotten_when_its_request_is_merged(project):
    forge, remote = install_forge(project), Remote(project, tasks(TWO[0], settings=BY_REQUEST))
    project.run()
    branch = project.view().branch
    commit_in(project, opened(project), "mine")
    remote.squash(branch)
    forge.change(state="merged")
    project.git("pull", "-q")

    assert not project.status()["landed"]
    project.planrun("land")
    assert remote.files(branch) == ["a", "mine"]
    assert [each["state"] for each in forge.requests] == ["merged", "open"]


def test_a_closed_request_is_followed_by_another_only_when_the_user_says_so(project):
    forge = install_forge(project)
    Remote(project, tasks(TWO[0], settings=BY_REQUEST))
    project.run()
    forge.change(state="closed")
    assert "was closed" in project.planrun("land") and len(forge.requests) == 1
    project.planrun("land")
    assert [each["state"] for each in forge.requests] == ["closed", "open"]


def test_a_request_can_be_chosen_before_the_run_lands_by_itself_and_not_after(project):
    forge, settings = install_forge(project), BY_REQUEST | {"land": "auto"}
    Remote(project, tasks("confirm: yes\nshell: `touch a`", settings=settings))
    project.run(code=3)
    project.planrun("land", "--pr", code=3)
    project.planrun("approve", "1")
    project.planrun("watch")
    assert len(forge.requests) == 1 and project.files() == [] and project.is_clean()

    project.planrun("cancel")
    project.run(tasks(TWO[1], settings=settings))
    assert "already landed" in project.planrun("land", "--pr", code=2)


def test_ticks_that_the_user_has_committed_are_not_taken_back(project):
    install_forge(project)
    Remote(project, tasks(TWO[0], settings=BY_REQUEST | {"land": "ask"}))
    project.run()
    project.git("commit", "-q", "-a", "-m", "So far")
    project.planrun("land", "--pr")
    assert project.is_clean()


def test_a_pushed_run_still_lands_here_after_an_amend(project):
    install_forge(project)
    Remote(project, tasks(TWO[0], settings=BY_REQUEST))
    project.commit({"mine": ""})
    project.run()
    project.edit('"pr"', '"ask"')
    project.planrun("amend")
    project.git("commit", "-q", "-a", "--amend", "-m", "Mine, amended")

    project.planrun("land")
    assert project.files() == ["a", "mine"] and project.view().landed


def test_a_secret_in_the_users_own_commits_is_not_pushed(project):
    install_forge(project)
    remote = Remote(project, tasks(TWO[0], settings=BY_REQUEST))
    project.commit({"conf.py": f"token = '{GITHUB_TOKEN}'\n"})
    said = project.run()
    assert "would go with it hold a GitHub token" in said and GITHUB_TOKEN not in said
    assert project.lines_in("pushes") == []

    project.write({"conf.py": "token = None\n"})
    project.git("commit", "-q", "-a", "--amend", "--no-edit")
    project.planrun("land")
    assert remote.files(project.view().branch) == ["a", "conf.py"]
    assert GITHUB_TOKEN not in project.git("-C", remote.path, "log", "-p", "--all")


def test_no_chat_agent_brings_a_push_about(project):
    forge = install_forge(project)
    Remote(project, tasks(TWO[0], settings=BY_REQUEST))

    def chat(call, *arguments):
        with mock.patch.dict(os.environ, project.env, clear=True):
            getattr(Delegation(project.root), call)(*arguments)
        project.planrun("watch")

    chat("run_plan", "PLAN.md")
    chat("control", "PLAN.md", "resume")
    assert project.lines_in("pushes") == forge.requests == []
    project.planrun("land")
    project.planrun("resume")
    chat("control", "PLAN.md", "say", "A note that would be a commit")
    assert len(project.lines_in("pushes")) == 1


def test_what_cannot_end_in_a_request_is_refused_at_the_start(project):
    plan = tasks("where: checkout\nshell: `true`", settings=BY_REQUEST)
    assert "needs a remote" in project.run(plan, code=2)
    project.git("remote", "add", "origin", "../remote.git")
    assert "works in your checkout" in project.run(code=2) and project.view() is None
