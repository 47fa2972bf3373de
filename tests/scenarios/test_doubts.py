import json

from tests.support import calc
from tests.support.calc import EXIT_CODE, UNITTEST, run_with, will_write
from tests.support.claims import claims_in_a_clone
from tests.support.project import finding

CODE, TESTS = UNITTEST.source, UNITTEST.test_file
PHASE = "# Tasks\n\n## Phase 1: Product\n\n" + "".join(
    f"- [ ] T00{number} {title}\n" for number, title in enumerate(["Write it", "Use it"], 1)
)


def a_phase(project, *works):
    calc.set_up(project, UNITTEST)
    settings = f'checks = ["{UNITTEST.check}"]\nsetup = []\nreview = "off"\n'
    project.commit({"PLAN.md": PHASE, "planrun.toml": settings})
    for number, work in enumerate(works, 1):
        will_write(project, work, f"T00{number}")


def test_doubts_hold_the_landing_and_not_the_work_and_land_accepts_them(project):
    calc.set_up(project, UNITTEST, "", "")
    will_write(project, UNITTEST.cheat)
    start = project.git("rev-parse", "main")
    will_write(project, {TESTS: UNITTEST.cheat[TESTS] + "del Calc.test_add\n"}, "2")

    said = project.run(code=3)

    assert (project.states(), project.git("rev-parse", "main")) == (["warning"] * 2, start)
    screen = project.planrun("report", "--doubts")
    assert screen in said
    first, second = screen.split("# Doubt 2 of 2: task 2")
    assert "changes what Calc::test_sub expects" in first and "41 != 40" in first
    assert "+        self.assertEqual(calc.sub(42, 2), 41)" in first and "a - b + 1" in first
    assert "no longer runs Calc::test_add" in second
    assert (project.status()["state"], project.status()["next"]) == (
        "waiting",
        "planrun land PLAN.md",
    )
    project.planrun("resume", code=3)

    project.planrun("land")

    assert project.status()["landed"] and project.is_clean()
    assert "Task 1: doubt accepted by Tester" in project.read()
    assert "Approved by Tester" in project.planrun("report")


def test_a_test_that_one_task_weakens_and_the_next_breaks_is_a_doubt(project):
    calc.set_up(project, UNITTEST, "", "")
    will_write(project, {TESTS: UNITTEST.tests.replace("Equal(calc.sub", "GreaterEqual(calc.sub")})
    will_write(project, {CODE: UNITTEST.broken[CODE]}, "2")

    project.run(code=3)

    assert project.status()["tasks"][0]["detail"] == "changes what Calc::test_sub expects"
    project.planrun("land")


def test_a_doubt_that_is_rolled_back_is_gone(project):
    run_with(project, EXIT_CODE, EXIT_CODE.cheat, code=3)
    will_write(project, EXIT_CODE.honest)

    project.planrun("rollback", "1")
    project.planrun("resume")

    assert (project.status()["landed"], project.status()["tasks"][0]["verified"]) == (True, True)


def test_a_task_in_the_checkout_does_not_take_a_doubt_there(project):
    calc.set_up(project, EXIT_CODE, "", 'where: checkout\nshell: `touch "$OUT/shipped"`')
    will_write(project, EXIT_CODE.cheat)

    project.run(code=3)

    assert project.read("calc.sh") == EXIT_CODE.code and not (project.out / "shipped").exists()
    project.planrun("land")
    assert (project.out / "shipped").exists()


def test_work_that_no_check_examined_is_a_doubt_unless_the_user_chose_that(project):
    task = run_with(project, EXIT_CODE, {"notes": "done"}, checks=None, code=3)
    assert (task["detail"], project.status()["landed"]) == ("no check ran", False)
    assert "+done" in project.said

    project.planrun("cancel")
    project.git("checkout", "PLAN.md")
    project.edit('"setup"', '"checks": [], "setup"')
    project.run()
    assert project.status()["landed"]


def test_a_later_check_ends_the_doubt_about_work_that_had_none(project):
    calc.set_up(project, calc.PYTEST, "", "", files={}, checks=None)
    will_write(project, {CODE: UNITTEST.code})
    will_write(project, {**calc.PYTEST.files, **calc.PYTEST.honest}, "2")

    project.run()

    assert [task["proof"] for task in project.status()["tasks"]] == [[], [calc.PYTEST.proof]]


def test_a_group_is_proven_as_a_whole(project):
    a_phase(project, {CODE: UNITTEST.honest[CODE]}, UNITTEST.honest)

    project.run()

    assert [task["proof"] for task in project.status()["tasks"]] == [[UNITTEST.proof]] * 2
    project.git("clone", "-q", ".", project.scratch / "clone")
    in_a_clone = project.planrun("show", "PLAN.md", cwd=project.scratch / "clone")
    assert in_a_clone.count("verified: Calc::test_mul failed before and passes now, with its") == 2
    assert project.git("log", "-1", "--format=%s") == "Use it"


def test_a_group_is_examined_though_its_last_task_never_runs(project):
    a_phase(project, UNITTEST.cheat)
    project.edit("Use it\n", "Use it\n  - confirm: yes\n")
    project.run(code=3)

    project.planrun("skip", "T002")

    project.planrun("watch", code=3)
    assert project.status()["tasks"][0]["detail"] == "changes what Calc::test_sub expects"
    project.planrun("land")
    assert claims_in_a_clone(project) == {"T001": "warning: changes what Calc::test_sub expects"}


def test_a_task_of_a_group_that_runs_alone_is_examined_alone(project):
    a_phase(project, UNITTEST.honest)

    project.run(None, "--task", "T001")

    assert f"Planrun-Proof: {UNITTEST.proof}" in project.git("log", "-1")


def test_rolling_back_the_task_that_carries_a_groups_doubt_does_not_end_it(project):
    a_phase(project, UNITTEST.cheat, {"notes": "done"})
    assert "checked together with task T001" in project.run(code=3)

    project.planrun("rollback", "T002")

    project.planrun("resume", code=3)
    assert project.read(CODE) == UNITTEST.code


def test_a_proof_goes_with_the_task_that_brought_it(project):
    a_phase(project, {"notes": "done"}, UNITTEST.honest)
    project.run()

    project.planrun("rollback", "T002")

    assert [task["verified"] for task in project.status()["tasks"]] == [False, False]


def test_the_users_own_commit_proves_nothing_of_a_group(project):
    a_phase(project, {"notes": "done"}, {CODE: "broken"})
    project.commit({"planrun.toml": project.read("planrun.toml") + "retries = 0\n"})
    project.run(code=1)
    project.commit(UNITTEST.honest)
    will_write(project, {CODE: UNITTEST.honest[CODE], "more": ""}, "T002")

    project.planrun("resume")

    assert [task["proof"] for task in project.status()["tasks"]] == [[], []]


def test_the_gate_of_a_group_in_place_shows_the_whole_groups_work(project):
    a_phase(project, UNITTEST.cheat, {"notes": "done"})

    said = project.run(None, "--in-place", code=3)

    assert "41 != 40" in said and "a - b + 1" in project.planrun("diff", "PLAN.md", "T002")


def test_a_test_first_task_that_lands_alone_is_held_to_the_old_tests(project):
    calc.set_up(project, UNITTEST, "expect: fail", "")
    will_write(project, {**UNITTEST.cheat, CODE: UNITTEST.broken[CODE]})

    project.run(None, "--task", "1", code=3)

    assert "changes what Calc::test_sub expects" in project.status()["tasks"][0]["detail"]
    project.planrun("land")


def test_a_test_written_first_proves_the_work_that_follows(project):
    calc.set_up(project, UNITTEST, "expect: fail", "")
    will_write(project, {TESTS: UNITTEST.honest[TESTS]})
    will_write(project, {CODE: UNITTEST.honest[CODE]}, "2")

    project.run()

    assert [task["proof"] for task in project.status()["tasks"]] == [[UNITTEST.proof]] * 2


def test_a_test_written_first_may_not_be_weakened_by_the_work_that_follows(project):
    calc.set_up(project, UNITTEST, "expect: fail", "")
    will_write(project, {TESTS: UNITTEST.honest[TESTS]})
    stub = {CODE: UNITTEST.code + "def mul(a, b): ...\n"}
    will_write(project, {**stub, TESTS: UNITTEST.honest[TESTS].replace(", 6)", ", None)")}, "2")

    project.run(code=3)

    first, second = project.status()["tasks"]
    assert (first["verified"], second["detail"]) == (False, "changes what Calc::test_mul expects")


def test_minor_findings_change_no_verdict_and_those_of_every_round_are_reported(project):
    calc.set_up(project, EXIT_CODE, review="final")
    will_write(project, EXIT_CODE.honest)
    found = [{"severity": "major", "problem": "Wrong"}, {"severity": "minor", "problem": "Round 1"}]
    first = json.dumps(json.dumps({"commit": "$PLANRUN_COMMIT", "findings": found}))
    project.agent(
        f'cp -R "$OUT/work-1/." .; touch $PLANRUN_TASK; {finding("Unrelated", "minor")}',
        f"if [ -e fix-1 ]; then {finding('Round 2', 'minor')}; else report {first}; fi",
    )

    project.run()

    assert project.status()["tasks"][0]["verified"]
    findings = project.planrun("report").partition("## Findings")[2]
    assert all(text in findings for text in ("Unrelated", "Round 1", "Round 2"))
    assert "Wrong" not in findings
