import json

import pytest

from tests.support.project import PASSING_REVIEW, held_until, tasks

GATED = tasks("shell: `echo run > a.txt`", "confirm: yes\nshell: `echo run > .env`")


def finish(project):
    project.planrun("approve", "2")
    return project.planrun("watch")


@pytest.mark.parametrize("tracked", [True, False])
def test_it_lands_though_the_plan_is_dirty_or_untracked(project, tracked):
    if tracked:
        project.commit({"PLAN.md": "# An older plan\n"})
    project.write({"PLAN.md": tasks("shell: `touch a`")})
    project.run()

    assert (project.ticks(), project.is_clean()) == ("x", True)
    assert project.subjects()[-2:] == ["Save the plan: Plan", "Part 1"]


def test_an_ignored_plan_is_ticked_and_never_committed(project):
    project.commit({".gitignore": "PLAN.md\n"})
    project.write({"PLAN.md": tasks("shell: `touch a`")})
    project.run()

    assert project.ticks() == "x"
    assert "PLAN.md" not in project.git("log", "--all", "--name-only", "--format=")


def test_an_untracked_spec_folder_goes_with_its_plan(project):
    plan = tasks("shell: `cp specs/x/spec.md seen; echo more >> specs/x/design.md`")
    project.write({"specs/x/tasks.md": plan, "specs/x/spec.md": "s\n", "specs/x/design.md": "d\n"})
    project.planrun("run", "specs/x/tasks.md")

    assert (project.read("seen"), project.read("specs/x/design.md")) == ("s\n", "d\nmore\n")
    assert project.is_clean()


def test_newer_commits_are_merged_and_checked_before_landing(project):
    check = 'ls | tr "\\n" , >> "$OUT/seen"; echo >> "$OUT/seen"'
    project.run(GATED, "--check", check, code=3)
    project.edit("# Plan\n", "# Plan\n\nA note of mine.\n")
    project.commit({"PLAN.md": project.read(), "theirs": ""}, "Commit the half-ticked plan")
    finish(project)

    assert project.lines_in("seen")[-1] == "PLAN.md,README.md,a.txt,theirs,"
    assert "A note of mine." in project.read()
    assert (project.ticks(), project.is_clean()) == ("xx", True)


def test_a_merge_that_breaks_the_checks_does_not_land(project):
    project.run(GATED, "--check", "test ! -e a.txt -o ! -e theirs", code=3)
    project.commit({"theirs": ""})
    project.planrun("approve", "2")

    assert "At the finish" in project.planrun("watch", code=3)
    assert not (project.root / "a.txt").exists()


def another_branch(project):
    project.git("switch", "-q", "-c", "other")
    return "is on branch other", lambda: project.git("switch", "-q", "main")


def an_untracked_file(project):
    project.write({"a.txt": "mine"})
    return "changes to a.txt are in the way", (project.root / "a.txt").unlink


def an_ignored_file(project):
    (project.root / ".git/info/exclude").write_text("/a.txt\n")
    project.write({"a.txt": "mine"})
    return "would be overwritten", (project.root / "a.txt").unlink


def a_stale_lock(project):
    project.write({".git/index.lock": ""})
    return "index.lock", (project.root / ".git/index.lock").unlink


@pytest.mark.parametrize(
    "obstacle", [another_branch, an_untracked_file, an_ignored_file, a_stale_lock]
)
def test_nothing_of_the_users_is_touched_and_land_says_why(project, obstacle):
    def theirs():
        files = {p.name: p.read_bytes() for p in project.root.iterdir() if p.suffix == ".txt"}
        return files, project.git("rev-parse", "HEAD", "main"), project.git("ls-files", "--stage")

    project.run(GATED, code=3)
    reason, clear = obstacle(project)
    before = theirs()

    assert reason in finish(project)
    assert reason in project.planrun("land", code=1)
    assert theirs() == before
    assert project.status()["next"] == "planrun land PLAN.md"

    clear()
    project.planrun("land")
    assert (project.read("a.txt"), project.ticks(), project.is_clean()) == ("run\n", "xx", True)


def test_a_conflict_that_the_user_takes_back_no_longer_holds_the_landing(project):
    project.run(GATED, code=3)
    project.commit({"a.txt": "mine"})
    project.planrun("approve", "2")
    assert "conflicts with newer commits on main, in a.txt" in project.planrun("watch", code=3)

    project.git("revert", "HEAD")
    project.planrun("land")
    assert (project.read("a.txt"), project.ticks(), project.is_clean()) == ("run\n", "xx", True)


def test_landed_work_that_the_user_dropped_is_not_brought_back_unasked(project):
    plan = tasks("where: checkout\nshell: `touch a`", "confirm: yes\nshell: `touch b`")
    project.run(plan, code=3)
    project.git("reset", "-q", "--hard", "HEAD^")

    assert "no longer has the commit of task 1" in finish(project) and project.files() == []
    project.planrun("land")
    assert project.files() == ["a", "b"]


def test_land_ask_waits_for_the_word(project):
    project.run(tasks("shell: `touch a`", settings={"land": "ask"}))
    project.run()
    assert (project.view().state, project.view().landed) == ("completed", False)

    project.planrun("land")
    assert (project.root / "a").exists()


def test_a_checked_out_run_branch_is_not_moved_under_the_user(project):
    project.run(GATED, code=3)
    project.git("worktree", "add", "-q", project.scratch / "look", project.view().branch)
    project.planrun("approve", "2")
    assert "is checked out" in project.planrun("watch", code=3)

    project.git("worktree", "remove", project.scratch / "look")
    project.run()


def test_a_box_that_the_user_unticks_is_not_fought_over(project):
    project.run(GATED, code=3)
    project.edit("[x]", "[ ]")
    finish(project)

    assert project.ticks() == " x"
    assert project.view().tasks[0].attempts == 1


def test_a_finished_plan_is_archived_when_asked(project):
    project.write({"docs/plans/a.md": tasks("shell: `touch a`", settings={"archive": True})})
    project.planrun("run", "docs/plans/a.md")

    assert (project.ticks("docs/plans/completed/a.md"), project.is_clean()) == ("x", True)


def test_land_during_the_final_checks_lands_once_they_pass(project):
    project.run(tasks("shell: `touch made`", settings={"checks": ["true"], "land": "ask"}))
    project.edit('"true"', json.dumps(held_until("check")))
    project.planrun("amend")
    project.begun("check")

    project.act("land")
    assert project.files() == []
    project.release("check")
    project.planrun("watch")
    assert project.files() == ["made"]


def test_land_during_the_review_says_what_it_waits_for(project):
    project.agent("touch made", f"{held_until('review')}; {PASSING_REVIEW}")
    project.run(tasks("check: `test -e made`", settings={"land": "ask"}), "--detach")
    project.begun("review")

    assert "not through its review and final checks" in project.planrun("land", code=2)
    project.release("review")
    assert not project.until("completed").landed
