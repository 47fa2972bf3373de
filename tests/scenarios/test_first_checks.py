"""What a run is spared at its start: checks that have just passed, and waiting for lanes."""

import json

import pytest

from tests.support.machine import wait_for
from tests.support.project import held_until, tasks

NOTES = 'echo $PLANRUN_TASK >> "$OUT/checked"; test ! -e "$OUT/broken"'
FREE = "dependsOn: []\nshell: `true`"


def second_plan(project, *arguments, check=NOTES, **options):
    """Gives where the check ran."""
    (project.out / "checked").unlink()
    project.commit({"NEXT.md": tasks("shell: `true`", settings={"checks": [check]})})
    project.planrun("run", "NEXT.md", *arguments, **options)
    return project.lines_in("checked")


def first_plan(project, check=NOTES):
    project.run(tasks("shell: `touch made`", settings={"checks": [check]}))
    assert project.lines_in("checked") == ["start", "1"]


def test_a_second_run_starts_at_once_and_checks_its_own_work_itself(project):
    first_plan(project)

    assert second_plan(project, env={"TERM_SESSION_ID": "another"}) == ["1"]
    assert "Not run again, having just passed" in project.planrun("log", "NEXT.md")


def test_an_earlier_runs_pass_earns_no_tick_and_gets_no_task_blamed(project):
    first_plan(project)
    project.release("broken")

    assert "start" not in second_plan(project, code=3)
    [task] = project.view().tasks
    assert (task.state, project.ticks("NEXT.md")) == ("blocked", " ")
    assert "fails without this task's work too" in task.detail
    project.planrun("verify", "PLAN.md", code=1)


def test_the_final_checks_run_though_the_first_ones_were_spared(project):
    first_plan(project)
    plan = tasks("shell: `true`", settings={"checks": [NOTES]})
    project.commit(
        {
            "NEXT.md": plan.replace("shell:", "skip: Not needed\nshell:")
            + "\n"
            + ("### Task 2: Look\nrole: human\n\n- [ ] Look\n")
        }
    )
    project.planrun("run", "NEXT.md", code=3)
    project.planrun("skip", "NEXT.md", "2", "--reason", "No")
    project.planrun("watch", "NEXT.md")

    assert project.lines_in("checked") == ["start", "1", "finish"]


@pytest.mark.parametrize("change", ["code", "hour", "failed verify"])
def test_the_first_checks_run_when_the_last_pass_may_not_hold(project, change):
    first_plan(project)
    if change == "code":
        project.commit({"made": "more"})
    if change == "hour":
        [file] = project.root.glob(".git/planrun/passed/*")
        last = json.loads(file.read_text())
        file.write_text(json.dumps({**last, "at": last["at"] - 3601}))
    if change == "failed verify":
        project.release("broken")
        project.planrun("verify", "PLAN.md", code=1)
        (project.out / "broken").unlink()

    assert second_plan(project) == ["start"]


def test_a_linter_of_markdown_sees_a_new_plan_at_the_start(project):
    check = f"{NOTES}; ./bin/markdownlint ."
    project.write({"bin/markdownlint": "#!/bin/sh\n"})
    (project.root / "bin/markdownlint").chmod(0o755)
    project.git("add", "bin")
    project.git("commit", "-qm", "Add a linter")
    first_plan(project, check)

    assert second_plan(project, check=check)[0] == "start"


def with_setup(*bodies, check, setup="true"):
    noted = f'echo $PLANRUN_LANE >> "$OUT/set-up"; {setup}'
    return tasks(*bodies, settings={"setup": [noted], "checks": [check], "parallel": 4})


def test_lanes_are_set_up_during_the_first_checks_and_only_as_many_as_are_needed(project):
    project.run(with_setup(FREE, FREE, FREE, check=held_until("checks")), "--detach")
    wait_for(lambda: len(project.lines_in("set-up")) == 3, "three lanes are set up")
    assert project.states() == ["pending"] * 3
    project.release("checks")
    project.planrun("watch")

    assert sorted(project.lines_in("set-up")) == ["1", "2", "3"]


def test_neither_the_first_task_nor_the_landing_waits_for_a_spare_lane(project):
    slow = f"[ $PLANRUN_LANE = 1 ] || {{ {held_until('never')}; }}"
    check = 'until [ -e "$OUT/never.begun" ]; do sleep 0.02; done'
    project.run(with_setup(FREE, FREE, check=check, setup=slow))

    assert (project.ticks(), sorted(project.lines_in("set-up"))) == ("xx", ["1", "2"])
