from tests.support.project import finding, tasks

SUITE = {"checks": ['for t in tests/*.sh; do test ! -e "$t" || sh "$t"; done']}
WRITES_A_TEST = (
    "mkdir -p tests; echo 'grep right answer || { echo got-wrong; exit 1; }' > tests/a.sh"
)


def by_role(project, **scripts):
    cases = "".join(f"{role}) {script} ;;\n" for role, script in scripts.items())
    project.agent(f"case $PLANRUN_ROLE in\n{cases}esac")


def test_a_testers_failures_go_to_a_developer_word_for_word(project):
    project.commit({"answer": "wrong\n"})
    tester = f"{WRITES_A_TEST}; {finding('The answer is wrong.', status='failed')}"
    by_role(project, tester=tester, developer="echo right > answer")
    project.run(tasks("role: tester\nfiles: tests/", settings=SUITE))

    told = project.prompt(1, attempt=2)
    assert "The answer is wrong." in told and "got-wrong" in told
    assert project.git("show", "--format=", "--name-only").split() == [
        "PLAN.md",
        "answer",
        "tests/a.sh",
    ]
    assert project.states() == ["done"]
    assert "tester, then developer" in project.planrun("report")


def test_a_developer_who_changes_the_testers_tests_meets_a_gate(project):
    project.commit({"answer": "wrong\n"})
    by_role(project, tester=WRITES_A_TEST, developer="echo true > tests/a.sh")
    said = project.run(tasks("role: tester\nfiles: tests/", settings=SUITE), code=3)

    assert "The developer changed the tester's tests/a.sh." in said


def test_failures_that_no_developer_mends_end_with_a_person(project):
    project.commit({"answer": "wrong\n"})
    by_role(project, tester=WRITES_A_TEST, developer="echo still >> answer")
    project.run(tasks("role: tester\nretries: 1", settings=SUITE), code=1)

    assert (project.view().tasks[0].attempts, project.ticks()) == (3, " ")


def test_a_tester_that_touches_source_is_refused(project):
    project.commit({"answer": "wrong\n"})
    by_role(project, tester=f"{WRITES_A_TEST}; echo right > answer")
    said = project.run(tasks("role: tester\nretries: 0", settings=SUITE), code=1)

    assert "A tester may change only tests, but it changed answer." in said


def test_a_researchers_whole_answer_reaches_its_dependants(project):
    answer = "printf 'Sessions are in store.py:12.\\n\\nThey never expire.\\n'"
    by_role(project, researcher=answer, developer="touch made")
    project.run(tasks("role: researcher", "", settings={"checks": ["true"]}))

    assert "Sessions are in store.py:12.\n\nThey never expire." in project.prompt(2)


def test_a_testers_finding_that_the_developer_leaves_alone_meets_a_gate(project):
    by_role(project, tester=finding("It is slow."), developer="true")
    said = project.run(tasks("role: tester\ncheck: `true`"), code=3)
    assert "the developer changed nothing" in said
    project.planrun("approve", "1")
    project.planrun("watch")

    assert "It is slow." in project.prompt("review", role="reviewer")
    assert "The tester found" in project.planrun("report")


def test_a_researcher_cannot_edit_the_plan_even_if_it_names_it(project):
    project.set_sandbox(mode="off")
    by_role(project, researcher="echo More. >> PLAN.md")
    said = project.run(tasks("role: researcher\nfiles: PLAN.md\nretries: 0"), code=1)

    assert "A researcher may change nothing, but it changed PLAN.md." in said
