"""The verification that a plan gives in its own words, in whole runs."""

import json

from tests.support.claims import claims, claims_in_a_clone
from tests.support.project import tasks

WRITES_ITS_FILE = 'echo made > "part$PLANRUN_TASK"'
AT_THE_END = "\n## Final verification\n\n- `test -s part2` is green\n"


def prepare(project, work, settings=""):
    project.agent(work)
    project.commit({"planrun.toml": f'setup = []\nreview = "off"\nretries = 0\n{settings}'})


def test_a_failing_check_sends_the_work_back_once_and_is_then_a_doubt(project):
    prepare(project, WRITES_ITS_FILE)

    said = project.run(tasks("Run: `grep -q right part1`", "Run: `bash -n part2`"), code=3)

    assert project.states() == ["warning", "done"]
    assert "`grep -q right part1`, which the plan states, fails" in said
    assert "which did not pass" in project.prompt("1", 2)
    project.planrun("land")
    assert project.ticks() == "xx"
    assert "1 hold, 0 no longer hold, 1 have no check" in project.planrun("verify", code=None)


def test_work_that_is_mended_has_the_check_as_its_proof(project):
    prepare(project, 'echo "echo $PLANRUN_ATTEMPT" > tool.sh')
    project.commit({"tool.sh": "echo 0\n"})

    project.run(tasks("Run: `bash -n tool.sh && grep -q 2 tool.sh`\nExpected: PASS"))

    assert project.status()["tasks"][0]["proof"] == ["bash -n tool.sh && grep -q 2 tool.sh"]


def test_a_check_that_only_lacked_its_script_is_no_proof(project):
    prepare(project, "printf 'lint:\\n\\ttrue\\n' > tools/Makefile")
    project.commit({"tools/notes.txt": "\n"})

    project.run(tasks("Run: `make -C tools lint`"))

    (task,) = project.status()["tasks"]
    assert (task["state"], task["proof"]) == ("done", [])


def test_a_change_to_the_script_of_a_stated_check_meets_a_gate(project):
    prepare(project, "echo true > check.sh")
    project.commit({"check.sh": "false\n"})

    assert "decides what a check does" in project.run(tasks("Run: `sh check.sh`"), code=3)


def test_a_path_outside_the_repository_and_a_check_that_hangs_are_doubts(project):
    prepare(project, WRITES_ITS_FILE)
    project.commit({"test_hangs.sh": "sleep 999\n"})
    bodies = (f"Run: `cd {project.scratch} && test -d .`", "timeout: 2s\nRun: `sh test_hangs.sh`")

    said = project.run(tasks(*bodies), code=3)

    assert project.states() == ["warning", "warning"]
    assert "outside the repository, so it was not run" in said


def test_the_plans_check_waits_for_the_end_and_then_proves_the_run(project):
    prepare(project, WRITES_ITS_FILE)

    project.run(tasks("", "") + AT_THE_END)

    status = project.status()
    assert (status["state"], status["landed"]) == ("completed", True)
    assert [task["proof"] for task in status["tasks"]] == [["test -s part2"]] * 2
    assert "test -s part2" in project.prompt("1")
    assert claims_in_a_clone(project) == claims(project)
    assert [claim.partition(":")[0] for claim in claims(project).values()] == ["verified"] * 2

    project.edit("[x] Do part 1", "[ ] Do part 1")
    assert "[ ] 1  Part 1\n      ran, not ticked: " in project.planrun("show")


def test_the_plans_check_goes_to_a_developer_once_and_is_then_a_doubt(project):
    prepare(project, WRITES_ITS_FILE, 'checks = ["true"]')

    project.run(tasks("") + AT_THE_END, code=3)

    assert project.states() == ["warning"]
    assert "test -s part2" in project.prompt("fix-1")
    project.planrun("land")
    assert project.status()["landed"] and not (project.out / "prompt-developer-fix-2-1").exists()
    assert claims_in_a_clone(project) == {
        "1": "warning: `test -s part2`, which the plan states, fails"
    }


def test_a_stated_check_can_be_dropped(project):
    prepare(project, WRITES_ITS_FILE, 'checks = ["true"]')

    said = project.run(tasks("Run: `test -s part2`") + AT_THE_END, "--drop-check", "test -s part2")

    assert project.states() == ["done"] and "is no check" not in said


def test_every_view_says_where_a_check_came_from(project):
    prepare(project, WRITES_ITS_FILE)
    project.commit({"PLAN.md": tasks("check: `true`\n\nRun: `test -s part1`") + AT_THE_END})

    for command in (["show"], ["run", "--dry-run"], ["doctor"]):
        said = project.planrun(*command, code=None)
        for origin in ("a check: line", "a Run: line", "the Final verification section"):
            assert origin in said and "no-check" not in said
    shown = json.loads(project.planrun("show", "--json"))
    assert (shown["checks"], shown["tasks"][0]["checks"]) == (
        ["test -s part2"],
        ["true", "test -s part1"],
    )
    assert [each["stated"] for each in shown["tasks"][0]["check_origins"]] == [False, True]
