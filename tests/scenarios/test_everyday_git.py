"""The user goes on using git while a run waits to land."""

from pathlib import Path

import pytest

from tests.support.project import tasks

ASKS = {"checks": ["test ! -e broken"], "land": "ask", "ticks": "landed"}
TWO = ("shell: `echo a > a`", "shell: `echo b > b`")
LINES = "".join(f"{number}\n" for number in range(9))


def amend(project):
    project.write({"mine": "second\n"})
    project.git("commit", "-q", "--amend", "-m", "Mine, amended", "mine")


def pull_with_rebase(project):
    project.git("switch", "-q", "-c", "upstream", "HEAD^")
    project.commit({"theirs": ""}, "Theirs")
    project.git("switch", "-q", "main")
    project.git("pull", "-q", "--rebase", ".", "upstream")


def reset(project):
    project.git("reset", "-q", "--hard", "HEAD^")


@pytest.mark.parametrize("rewrite", [amend, pull_with_rebase, reset])
def test_the_run_lands_on_a_rewritten_branch_without_its_old_commits(project, rewrite):
    project.commit({"PLAN.md": tasks(*TWO, settings=ASKS)}, "Plan")
    project.commit({"mine": "first\n"}, "Mine")
    project.run()
    assert project.is_clean() and project.states() == ["done", "done"]
    rewrite(project)
    before, files = project.subjects(), project.files()

    project.planrun("land")

    assert project.subjects() == [*before, "Part 1", "Part 2"]
    assert project.files() == sorted([*files, "a", "b"])
    assert project.ticks() == "xx" and project.is_clean()
    assert [task.commit for task in project.view().tasks] == project.git(
        "rev-parse", "HEAD^", "HEAD"
    ).split()


def test_a_replay_is_checked_again_and_keeps_the_users_edit_of_the_plan(project):
    project.run(tasks(*TWO, settings=ASKS | {"ticks": "live"}))
    project.write({"broken": ""})
    project.edit("Do part 1", "Do part 1 well")
    project.git("add", "-A")
    project.git("commit", "-q", "--amend", "--no-edit")
    project.planrun("land", code=3)
    assert project.files() == ["broken"]

    project.git("rm", "-q", "broken")
    project.git("commit", "-q", "--amend", "--no-edit")
    project.planrun("resume")
    project.planrun("land")
    assert project.subjects() == ["Start", "Add the plan", "Part 1", "Part 2"]
    assert "- [x] Do part 1 well" in project.read() and project.is_clean()


def squash(project, branch):
    project.git("merge", "-q", "--squash", branch)
    project.git("commit", "-q", "-m", "All of it")


def rebase_merge(project, branch):
    project.git("cherry-pick", f"main..{branch}")


@pytest.mark.parametrize(("merge", "notices"), [(squash, "land"), (rebase_merge, "status")])
def test_work_that_was_merged_by_hand_is_known_by_its_content(project, merge, notices):
    project.commit({"a": LINES})
    project.run(tasks("shell: `sed -i s/^0/top/ a`", TWO[1], settings=ASKS))
    project.commit({"a": LINES.replace("8", "bottom")}, "Before the merge")
    merge(project, project.view().branch)
    project.commit({"b": "changed\n"}, "After the merge")
    tip = project.git("rev-parse", "HEAD")

    project.planrun(notices)
    status = project.status()
    assert status["landed"] and [task["verified"] for task in status["tasks"]] == [True, True]
    assert project.git("rev-parse", "HEAD") == tip and project.is_clean()
    assert "2/2" in project.planrun("status") and "Nothing is left" in project.run()

    project.commit({"b": "b\n"})
    project.planrun("rollback", "2")
    assert project.files() == ["a"] and project.ticks() == "x "
    assert project.subjects().count("Part 1") == (merge is rebase_merge)


def test_a_part_of_the_work_on_the_branch_is_no_landing(project):
    project.run(tasks(*TWO, settings=ASKS))
    project.git("cherry-pick", f"{project.view().branch}^")
    project.commit({"b": "other\n"})
    assert not project.status()["landed"]


def test_a_squash_that_was_reverted_is_no_landing(project):
    project.run(tasks(*TWO, settings=ASKS))
    squash(project, project.view().branch)
    project.git("revert", "--no-edit", "HEAD")
    assert not project.status()["landed"] and project.ticks() == "  "

    project.planrun("land")
    assert project.files() == ["a", "b"] and project.ticks() == "xx"


def rebase_landed(project):
    project.git("switch", "-q", "-c", "upstream", "HEAD~2")
    project.commit({"theirs": ""}, "Theirs")
    project.git("rebase", "-q", "upstream", "main")


def squash_landed(project):
    project.git("reset", "-q", "--soft", "HEAD~2")
    project.git("commit", "-q", "-m", "All of it")


def squash_a_part_of_landed(project):
    project.git("rm", "-q", "a")
    squash_landed(project)


@pytest.mark.parametrize("rewrite", [rebase_landed, squash_landed, squash_a_part_of_landed])
def test_a_rollback_reaches_landed_work_that_the_user_has_rewritten(project, rewrite):
    project.commit({"log": "0\n"})
    steps = ("shell: `touch a`", "shell: `echo 1 >> log; touch b`")
    project.run(tasks(*steps, settings=ASKS | {"land": "auto"}))
    rewrite(project)

    project.planrun("rollback", "2")
    assert project.read("log") == "0\n" and {"a", "b"} & set(project.files()) == {"a"}
    assert project.ticks() == "x " and project.is_clean()


def conflicting(project, rewrite=False, **settings):
    project.commit({"same": "start\n"})
    project.run(tasks("shell: `echo run > same; touch a`", settings=ASKS | settings))
    project.write({"same": "user\n"})
    project.git("commit", "-q", *["--amend"] * rewrite, "-m", "Mine", "same")


RESOLVES = "grep -q '^<<<<<<<' same && echo $(grep -x '[a-z]*' same | sort) > same"


@pytest.mark.parametrize("rewrite", [False, True], ids=["merged", "replayed"])
def test_a_conflict_goes_to_a_developer_and_through_the_review(project, rewrite):
    project.agent(RESOLVES)
    conflicting(project, rewrite, ticks="live")
    project.planrun("land")

    assert project.read("same") == "run user\n" and project.files() == ["a", "same"]
    assert project.ticks() == "x" and project.is_clean()
    assert "+run user" in project.prompt("review", role="reviewer")
    assert project.subjects().count("Add the plan") == (not rewrite)
    parents = project.git("log", "-1", "--format=%p", "--grep=Planrun-Task: fix-1").split()
    assert len(parents) == (1 if rewrite else 2)

    assert "add a task that undoes" in project.planrun("rollback", "1", code=2)
    assert project.files() == ["a", "same"] and project.ticks() == "x"


def test_a_conflict_between_two_plans_goes_to_a_developer(project):
    project.agent(RESOLVES)
    names = ("one", "two")
    plans = {f"{name}.md": tasks(f"shell: `echo {name} > same`", settings=ASKS) for name in names}
    project.commit({"same": "start\n", **plans})
    for verb in ("run", "land"):
        for plan in plans:
            project.planrun(verb, plan)

    assert project.read("same") == "one two\n" and project.is_clean()
    assert [project.ticks(plan) for plan in plans] == ["x", "x"]
    assert [task.id for task in project.view().fixes] == ["fix-1"]


def test_a_developer_that_drops_one_side_needs_approval(project):
    project.agent("git checkout HEAD same")
    conflicting(project)
    assert "dropping one side" in project.planrun("land", code=3)
    assert project.git("show", f"{project.view().branch}:same") == "run"


def test_with_no_developer_the_advice_works_though_the_plan_has_ticks(project):
    conflicting(project, ticks="live")
    said = project.planrun("land", code=3)
    assert "git merge" not in said and said.endswith("Next: planrun open PLAN.md fix-1\n")
    project.planrun("resume", code=3)
    assert [task.id for task in project.view().fixes] == ["fix-1"]

    folder = Path(project.planrun("open", "PLAN.md", "fix-1").splitlines()[0])
    project.sh("sh", "-c", RESOLVES, cwd=folder)
    project.planrun("submit", "PLAN.md", "fix-1")
    assert project.read("same") == "run user\n" and project.view().landed and project.is_clean()


def test_the_user_can_still_merge_a_conflict_with_git(project):
    conflicting(project)
    project.planrun("land", code=3)
    project.sh("git", "merge", project.view().branch, check=False)
    project.write({"same": "both\n"})
    project.git("commit", "-q", "-a", "--no-edit")

    project.planrun("land")
    assert project.view().landed and project.read("same") == "both\n"


def test_ticks_that_wait_for_the_landing_leave_the_file_alone_whatever_happens(project):
    plan = tasks(TWO[0], "shell: `false`", "confirm: yes\nshell: `touch c`", settings=ASKS)
    project.run(plan, code=1)
    for command in ("skip 2", "say Careful", "approve 3", "watch"):
        project.planrun(*command.split(), code=None)
        assert project.is_clean()
    assert project.states() == ["done", "skipped", "done"]

    project.planrun("land")
    assert project.ticks() == "x x" and "Careful" in project.read() and project.is_clean()
