"""A tick that no work stands behind is named, and work that was done is not done again."""

import pytest

from tests.support.machine import wait_for
from tests.support.project import held_until, tasks

STEP = 'shell: `echo x >> "$OUT/ran"; touch a`'
GATED = tasks(STEP, "confirm: yes\nshell: `touch b`")


def test_tasks_that_an_agent_ticks_in_the_users_plan_are_named_and_never_counted(project):
    project.set_sandbox(mode="off")
    tick = f"sed -i 's/\\[ \\]/[x]/' {project.root}/PLAN.md"
    project.agent(f"touch a; {tick}; {held_until('work')}", settings='review = "off"')
    project.run(tasks("check: `true`", STEP, STEP), "--detach")
    project.begun("work")
    project.release("work")
    said = project.planrun("watch")

    assert "completed with findings, 1/3 accepted" in said
    assert project.states() == ["done", "skipped", "skipped"]
    for number in (2, 3):
        assert f"Task {number}, ticked by hand: The run passed it over" in said
        assert f"Task {number} was ticked by hand, and not checked" in project.read()
        assert f"Task {number}, Part {number}: ticked by hand" in project.planrun("report")


def test_a_task_that_is_removed_from_the_plan_mid_run_is_named(project):
    project.run(GATED, code=3)
    project.write({"PLAN.md": project.read().partition("### Task 2")[0]})

    # The controller at the gate notices the edit, and finishes by itself.
    wait_for(lambda: project.view().finished, "the run ends")
    assert "Task 2 was removed from the plan, and not done" in project.planrun("watch")


@pytest.mark.parametrize("command", ["stash", "checkout PLAN.md", "reset --hard"])
def test_ticks_that_git_took_out_of_the_file_are_back_when_the_run_lands(project, command):
    project.run(GATED, code=3)
    project.git(*command.split())
    project.planrun("approve", "2")
    project.planrun("watch")

    assert (project.ticks(), project.is_clean()) == ("xx", True)
    assert "Nothing is left" in project.run()
    assert project.lines_in("ran") == ["x"]


def test_a_stash_can_be_popped_while_the_run_waits(project):
    project.run(GATED, code=3)
    project.git("stash")
    project.planrun("amend")
    project.git("stash", "pop")

    assert project.ticks() == "x "


def test_a_cancel_takes_back_a_tick_that_the_user_committed_and_says_so(project):
    project.run(GATED, code=3)
    project.git("commit", "-qam", "Work in progress")
    told = "main has a commit that ticks task 1, whose work did not land"

    assert told in project.planrun("cancel")
    assert (project.ticks(), told in project.planrun("status")) == ("  ", True)
    project.git("commit", "-qam", "Take the tick back")
    assert told not in project.planrun("status")
    project.run(None, "--task", "1")
    assert told not in project.planrun("status")


def test_a_step_of_a_cancelled_run_is_announced_before_it_runs_again(project):
    project.run(GATED, code=3)
    project.planrun("cancel")
    told = "This run repeats shell steps that already ran in a cancelled one: task 1."

    assert told in project.run(None, "--dry-run")
    assert told in project.run(code=3).splitlines()[0]
    assert project.lines_in("ran") == ["x", "x"]
