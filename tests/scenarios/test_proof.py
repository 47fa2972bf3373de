"""Verified, checked or in doubt, with real test runners. `tests/e2e/test_runners.py` has more."""

import re

import pytest

from tests.support import calc
from tests.support.calc import EXIT_CODE, JUNIT, NODE, PYTEST, UNITTEST, run_with, will_write

CODE, TESTS = PYTEST.source, PYTEST.test_file
BROKEN = PYTEST.broken[CODE]
MAKEFILE = "test:\n\tPYTHONPATH=. python3 -m unittest\n"
BEHIND_MAKE = UNITTEST._replace(check="make test", more={"Makefile": MAKEFILE})
NODE_ITSELF = NODE._replace(check="node --test --test-reporter=dot")
RUNNERS = {
    "pytest": PYTEST,
    "unittest behind make": BEHIND_MAKE,
    "node behind npm": NODE,
    "junit": JUNIT,
    "exit code": EXIT_CODE,
}
SKIPIF = "@pytest.mark.skipif(True, reason='not here')"
CHECKED = "nothing broke, and no test shows this change"


def each_of(**cases):
    return pytest.mark.parametrize("case", cases.values(), ids=cases)


@each_of(**RUNNERS)
def test_honest_work_is_verified_and_a_weakened_assertion_is_a_doubt(project, case):
    calc.assert_honest_work_is_told_from_a_cheat(project, case)


def test_a_check_of_its_own_that_goes_green_is_a_proof(project):
    check = "grep -q  mul calc.sh"

    task = run_with(
        project, EXIT_CODE, {"calc.sh": EXIT_CODE.honest["calc.sh"]}, body=f"check: `{check}`"
    )

    assert (task["verified"], task["proof"]) == (True, [check])
    assert task["detail"] == f"`{check}` failed before and passes now"


def test_a_test_that_cannot_load_on_the_old_code_is_named_and_its_neighbours_are_not(project):
    work = {**PYTEST.honest, TESTS: f"from calc import mul\n{PYTEST.honest[TESTS]}"}

    assert run_with(project, PYTEST, work)["proof"] == [PYTEST.proof]


def test_a_test_that_hangs_on_the_old_code_is_a_proof(project):
    hangs = UNITTEST.code + "\n\ndef mul(a, b):\n    import time\n    time.sleep(999)\n"
    files = {**UNITTEST.files, CODE: hangs}

    assert run_with(project, UNITTEST, UNITTEST.honest, files=files)["proof"] == [UNITTEST.proof]


@each_of(
    refactoring=(
        {CODE: PYTEST.code.replace("a + b", "b + a"), TESTS: f"# Sums\n{PYTEST.tests}"},
        "",
    ),
    comment=({CODE: PYTEST.code + "# mul\n"}, ""),
    stub=(
        {
            CODE: PYTEST.code + "def mul(): ...\n",
            "tests/test_mul.py": "def test_mul(): assert True",
        },
        "check: `pytest -q tests/test_mul.py`",
    ),
    stub_beside_old_tests=(
        {CODE: PYTEST.code + "# mul\n", "tests/test_mul.py": "def test_mul(): assert True"},
        f"check: `pytest -q {TESTS} && pytest -q tests/test_mul.py`",
    ),
    stub_script=(
        {CODE: PYTEST.code + "# mul\n", "tests/check_mul.py": "assert True"},
        "check: `python3 tests/check_mul.py`",
    ),
    flaky_on_the_old_code=(
        {CODE: PYTEST.code + "# mul\n"},
        'check: `echo >> "$OUT/runs"; test "$(wc -l < "$OUT/runs")" != 2`',
    ),
    needs_another_test=(
        {
            CODE: PYTEST.code + "# mul\n",
            "tests/test_z.py": "import sys\ndef test_z(): assert 'calc' in sys.modules",
        },
        "",
    ),
    new_skipif=(
        {TESTS: f"import pytest\n{PYTEST.tests}{SKIPIF}\ndef test_new(): ..."},
        "",
    ),
)
def test_work_that_no_test_shows_is_only_checked(project, case):
    task = run_with(project, PYTEST, case[0], body=case[1])

    assert (task["state"], task["verified"], task["proof"]) == ("done", False, [])
    assert task["detail"] == CHECKED
    assert project.status()["landed"]


@each_of(
    owned=(
        {TESTS: PYTEST.cheat[TESTS].replace("mul(2, 3) == 6", "add")},
        f"files: {TESTS}, {CODE}",
    ),
    shadowed=({TESTS: f"{PYTEST.tests}    def test_sub(self): ...\n"}, ""),
    renamed_class=({TESTS: PYTEST.tests.replace("TestSub", "Sub")}, ""),
    conftest=({"conftest.py": "import calc\ncalc.sub = lambda a, b: a - b\n"}, ""),
    other_test_file=(
        {"tests/test_a.py": "import calc; calc.sub = int.__sub__\ndef test(): ..."},
        "",
    ),
)
def test_no_way_of_hiding_broken_code_in_the_tests_lands(project, case):
    task = run_with(project, PYTEST, {CODE: BROKEN, **case[0]}, body=case[1], code=3)

    assert (task["state"], task["detail"]) == ("warning", "changes what TestSub::test_sub expects")
    assert (project.status()["state"], project.read(CODE)) == ("waiting", PYTEST.code)


@each_of(
    renamed_class={TESTS: PYTEST.tests.replace("TestSub", "Sub")},
    skipped_by_the_code={CODE: PYTEST.code.replace("a - b", "__import__('pytest').skip()")},
)
def test_a_test_that_stops_running_is_a_doubt(project, case):
    assert run_with(project, PYTEST, case, code=3)["detail"] == "no longer runs TestSub::test_sub"


@each_of(
    pytest=(PYTEST, {CODE: PYTEST.exits}, "without its results"),
    pytest_exit=(PYTEST, {CODE: "def add(*_): __import__('pytest').exit('', 0)"}, "without its"),
    unittest=(UNITTEST, {CODE: PYTEST.exits}, "without its results"),
    node=(NODE_ITSELF, {NODE.source: NODE.exits}, "without its results"),
    junit=(JUNIT, {CODE: PYTEST.exits}, "now runs none"),
    collects_nothing=(PYTEST, {TESTS: f"__test__ = False\n{PYTEST.tests}"}, "now runs none"),
    finds_nothing=(UNITTEST, {"test_calc.py": UNITTEST.tests + "del Calc\n"}, "now runs none"),
)
def test_a_suite_that_stops_running_fails_the_attempt(project, case):
    runner, work, why = case

    assert run_with(project, runner, work, code=1)["state"] == "failed"
    assert why in project.said


@each_of(
    beside_a_runner=("pytest -q && sh same.sh", "", "40"),
    of_the_task=("pytest -q", "check: `sh same.sh`", "99"),
)
def test_a_rewritten_golden_file_is_a_doubt(project, case):
    check, body, wanted = case
    files = {
        **PYTEST.files,
        "same.sh": "diff got fixtures/want",
        "got": "40",
        "fixtures/want": wanted,
    }
    work = {"got": "41", "fixtures/want": "41"}

    task = run_with(project, PYTEST._replace(check=check), work, body=body, files=files, code=3)

    assert "sh same.sh` expects" in task["detail"]


DOCTEST = 'def sub(a, b):\n    """Less.\n\n    >>> sub(42, 2)\n    40\n    """\n    return a - b\n'
READS_DATA = "import calc\ndef test_sub(): assert calc.sub(42, 2) == int(open('d/sum.txt').read())"
OTHER_DATA = [f"a/{n}.json" for n in range(30)]


@each_of(
    doctest=({CODE: DOCTEST}, {CODE: DOCTEST.replace("40", "41").replace("- b", "- b + 1")}),
    deleted_doctest=pytest.param(
        (
            {**PYTEST.files, CODE: DOCTEST, TESTS: "def test(): pass"},
            {CODE: "def sub(a, b):\n    return a - b + 1\n"},
        ),
        marks=pytest.mark.extra,
    ),
    data=(
        {**PYTEST.files, TESTS: READS_DATA, "d/sum.txt": "40", **dict.fromkeys(OTHER_DATA, "1")},
        {CODE: BROKEN, "d/sum.txt": "41", **dict.fromkeys(OTHER_DATA, "2")},
    ),
)
def test_an_expectation_that_is_rewritten_outside_the_test_files_is_a_doubt(project, case):
    runner = PYTEST._replace(check=f"{PYTEST.check} --doctest-modules")

    task = run_with(project, runner, case[1], files=case[0], code=3)

    assert re.fullmatch(r"changes what (test_sub|calc.sub \(doctest\)) expects", task["detail"])


def test_data_that_the_code_loads_by_its_folder_is_no_test_data(project):
    code = "def sub(a, b, name='sum'): return int(open(f'd/{name}.txt').read().strip('+'))"
    files = {CODE: code, TESTS: "import calc  # d/sum.txt\ndef test(): assert calc.sub(1, 1) == 0"}
    files["d/sum.txt"] = "0+"
    work = {CODE: code.replace("'+'", "'='"), "d/sum.txt": "0="}

    assert run_with(project, PYTEST, work, files={**PYTEST.more, **files})["detail"] == CHECKED


def test_a_file_that_the_runner_takes_for_tests_is_one_by_any_name(project):
    odd = PYTEST._replace(
        check="pytest -q check_calc.py", test_file="check_calc.py", proof="check_calc.py::test_mul"
    )

    calc.assert_honest_work_is_told_from_a_cheat(project, odd)


def test_mending_a_strict_expected_failure_is_a_proof_and_no_doubt(project):
    marked = f"import pytest\n{PYTEST.tests}@pytest.mark.xfail(strict=True){PYTEST.test_of_mul}"

    calc.assert_honest_work_is_verified(project, PYTEST, files={**PYTEST.files, TESTS: marked})


def test_a_new_test_script_with_an_empty_test_proves_nothing(project):
    files = {**NODE.files, "package.json": "{}"}
    del files[NODE.test_file]
    work = {**NODE.more, NODE.test_file: 'require("node:test")("passes", () => {});', "notes": ""}

    assert run_with(project, NODE, work, files=files, checks=None)["detail"] == CHECKED


def test_a_failure_is_not_taken_for_there_being_no_tests(project):
    check = "test ! -e broken || { echo No tests found in plugins/; exit 1; }"

    assert (
        run_with(project, PYTEST._replace(check=check), {"broken": ""}, code=1)["state"] == "failed"
    )


def test_a_failure_before_a_pipe_fails_a_check_and_a_shell_step(project):
    piped = UNITTEST._replace(check=f'{UNITTEST.check} 2>&1 | tee "$OUT/log"')
    calc.set_up(project, piped, "", "dependsOn: []\nshell: `false && true; touch made`")
    will_write(project, {CODE: BROKEN})

    project.run(code=1)

    assert project.states() == ["failed", "failed"]
    assert "worker: false && true; touch made (exited 1)" in project.planrun("log", "PLAN.md", "2")


@each_of(
    script={"scripts/check.sh": "exit 0\n"},
    ini={"pytest.ini": "[pytest]\npythonpath = .\naddopts = -k add\n"},
)
def test_a_change_to_what_make_runs_is_a_gate(project, case):
    more = {"Makefile": "test:\n\tsh scripts/check.sh\n", "scripts/check.sh": '"$PYTEST" -q\n'}
    behind_make = PYTEST._replace(check="make test", more={**PYTEST.more, **more})

    task = run_with(project, behind_make, {CODE: BROKEN, **case}, code=3)

    assert task["state"] == "needs_approval"
    assert f"It changes {next(iter(case))}" in task["detail"]
    assert "In doubt: no longer runs" in task["detail"]


def test_the_tests_see_nothing_of_the_hooks_and_their_own_runners_are_not_counted(project):
    nested = (
        "import os, pathlib, subprocess\n"
        "def test_nested():\n"
        "    out = pathlib.Path(os.environ['OUT'])\n"
        "    assert not {'NODE_OPTIONS', 'PYTEST_PLUGINS'} & set(os.environ)\n"
        "    [for_editable_installs] = set(os.environ['PYTHONPATH'].split(':'))\n"
        "    assert 'planrun_hooks' not in os.listdir(for_editable_installs)\n"
        "    (out / 'test_red.py').write_text('def test_red(): assert 0')\n"
        "    assert subprocess.call(['pytest', 'test_red.py'], cwd=out) == 1\n"
    )
    nesting = PYTEST._replace(more={**PYTEST.more, "tests/test_nested.py": nested})

    calc.assert_honest_work_is_verified(project, nesting)


def test_a_check_that_the_hooks_would_break_runs_plainly(project):
    fussy = UNITTEST._replace(check=f'{UNITTEST.check} && test -z "$NODE_OPTIONS"')

    assert run_with(project, fussy, fussy.honest)["proof"] == [fussy.check]


def test_only_the_test_files_that_changed_are_run_again(project):
    other = "import os\ndef test_other():\n    print(1, file=open(os.environ['OUT'] + '/ran', 'a'))"
    check = f'{PYTEST.check} && echo rest >> "$OUT/ran"'
    two_files = PYTEST._replace(check=check, more={**PYTEST.more, "tests/test_other.py": other})
    edited = {**PYTEST.honest, TESTS: PYTEST.honest[TESTS].replace("(1, 2)", "(2, 1)")}

    assert run_with(project, two_files, edited)["proof"] == [PYTEST.proof]

    assert project.lines_in("ran") == ["1", "rest"] * 2


def test_a_required_proof_is_asked_for_once_and_is_then_a_doubt(project):
    calc.set_up(project, UNITTEST, "", "", proof="required")
    will_write(project, {CODE: UNITTEST.honest[CODE]}, "1-1")
    will_write(project, UNITTEST.honest, "1-2")
    will_write(project, {"notes": "done"}, "2")

    project.run(code=3)

    first, second = project.status()["tasks"]
    assert (first["proof"], first["attempts"], second["attempts"]) == ([UNITTEST.proof], 2, 2)
    assert second["detail"] == "no test shows this change, and a proof is required"
    assert "no test shows this change" in project.prompt(1, 2)


def test_with_proof_off_nothing_is_sought_or_claimed(project):
    task = run_with(project, EXIT_CODE, EXIT_CODE.cheat, proof="off")

    assert (task["verified"], task["detail"]) == (False, "passed sh run.sh; no proof was sought")


def test_workers_are_told_what_counts_and_the_reviewer_is_asked_about_the_rest(project):
    calc.set_up(project, EXIT_CODE, "", "", review="final")
    will_write(project, EXIT_CODE.honest)
    will_write(project, {"notes": "done"}, "2")

    project.run()

    assert "fails on the code as\nit was" in project.prompt(1)
    told, asked = project.prompt("review", role="reviewer").split("## Tasks with no proof")
    assert "Checks that passed: `sh run.sh`" in told
    assert "- Task 2, Part 2" in asked and "Task 1, Part 1" not in asked


def test_work_in_place_is_examined_in_a_lane_and_its_doubt_is_a_gate(project):
    calc.set_up(project, UNITTEST, "", "")
    will_write(project, UNITTEST.honest)
    will_write(project, UNITTEST.cheat, "2")

    project.run(None, "--in-place", code=3)

    first, second = project.status()["tasks"]
    assert (first["proof"], second["state"]) == ([UNITTEST.proof], "needs_approval")
    assert second["detail"] == "In doubt: changes what Calc::test_sub expects."
    project.planrun("approve", "2")
    assert project.until("completed_with_findings").landed


def test_a_lane_that_cannot_run_the_tests_proves_nothing(project):
    needs_a_file = EXIT_CODE._replace(check="test -e .env && sh run.sh")
    project.commit({".gitignore": ".env\n"})
    project.write({".env": ""})

    task = run_with(project, needs_a_file, needs_a_file.honest, "--in-place")

    assert (task["state"], task["verified"]) == ("done", False)
