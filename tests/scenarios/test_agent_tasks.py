import json

import pytest

from tests.support.project import PASSING_REVIEW, tasks

NO_REVIEW = "echo looks fine"


def finding(severity):
    found = {"severity": severity, "file": "a", "problem": "off by one"}
    return f"report {json.dumps(json.dumps({'commit': '$PLANRUN_COMMIT', 'findings': [found]}))}"


def test_a_failed_attempt_is_retried_with_its_exact_failure(project):
    project.agent('echo "$PLANRUN_ATTEMPT" >> a.txt; report \'{"summary": "wrote a.txt"}\'')
    check = "check: `grep -q 2 a.txt || { echo expected a two; exit 1; }`"
    project.run(tasks(check, "check: `true`").replace("# Plan\n", "# Plan\n\nBe brief.\n"))

    assert "expected a two" not in project.prompt(1).replace(check[8:-1], "")
    assert "expected a two\nIt exited 1." in project.prompt(1, attempt=2)
    assert project.git("show", "HEAD^:a.txt").split() == ["1", "2"]
    second = project.prompt(2)
    assert all(part in second for part in ("Be brief.", "Do part 2", "wrote a.txt"))
    assert "Do part 1" not in second


@pytest.mark.parametrize("review", [NO_REVIEW, finding("major")])
def test_an_agent_that_ticks_boxes_and_does_nothing_gets_no_tick(project, review):
    project.agent("sed -i 's/\\[ \\]/[x]/' PLAN.md; git commit -qam done", review)
    project.run(tasks("", "", settings={"checks": ["true"]}), code=3)

    assert (project.states(), project.ticks()) == (["needs_approval", "waiting"], "  ")
    assert "[x]" not in project.git("show", f"{project.view().branch}:PLAN.md")


def test_an_agent_that_claims_success_while_a_check_fails_gets_no_tick(project):
    project.agent("""touch broken; report '{"status": "done", "summary": "All tests pass"}'""")
    project.run(tasks("", settings={"checks": ["test ! -e broken"], "retries": 1}), code=1)

    [task] = project.view().tasks
    assert (task.state, task.attempts, project.ticks()) == ("failed", 2, " ")
    assert project.git("rev-parse", project.view().branch) == project.git("rev-parse", "main")


def test_the_reviewer_can_confirm_that_nothing_needed_changing(project):
    project.agent("""report '{"status": "no_change"}'""")
    project.run(tasks("", settings={"checks": ["true"]}))

    assert "changed nothing" in project.prompt(1, role="reviewer")
    assert project.states() == ["done"]


def test_what_falls_short_of_a_checked_success_is_a_warning(project):
    project.agent("""
        touch "file-$PLANRUN_TASK"
        [ "$PLANRUN_TASK" != 2 ] || report '{"steps_left": [2]}'
        [ "$PLANRUN_TASK" != 3 ] ||
          report '{"findings": [{"severity": "major", "problem": "slow"}]}'
    """)
    plan = tasks("", "check: `true`", "check: `true`").replace("part 2\n", "part 2\n- [ ] Deploy\n")
    project.run(plan, code=3)
    project.planrun("land")

    view = project.view()
    assert [(task.state, task.verified, task.detail) for task in view.tasks] == [
        ("warning", False, "no check ran"),
        ("warning", False, "left open: Deploy"),
        ("warning", False, "[major] slow"),
    ]
    assert (project.ticks(), view.state) == ("xx x", "completed_with_findings")
    assert "Planrun-Warning: no check ran" in project.git("log", "-1", "HEAD~3")


def test_what_a_worker_does_to_the_plan_the_settings_or_git_is_dropped(project):
    project.commit({"planrun.toml": 'checks = ["test ! -e broken"]\n'})
    project.agent("""
        git switch -q -c "mine-$PLANRUN_TASK"
        git reset -q --soft HEAD^
        echo 'checks = []' > planrun.toml; rm PLAN.md; touch real
        mkdir -p node_modules/x __pycache__; touch node_modules/x/i.js __pycache__/a.pyc
        git add -A; git commit -qm mine
        git update-ref "$(git for-each-ref --format='%(refname)' refs/heads/planrun)" HEAD
    """)
    project.run(tasks("", "confirm: yes\nshell: `true`"), code=3)

    branch = project.view().branch
    assert project.git("diff", "--name-only", "main", branch).split() == ["PLAN.md", "real"]
    assert project.subjects(branch)[-2:] == ["Add the plan", "Part 1"]
    assert project.states() == ["done", "needs_approval"]
    assert "planrun.toml (it governs the run" in project.planrun("status")


def test_a_task_that_owns_the_plan_may_edit_it_but_tick_nothing(project):
    project.agent("sed -i 's/^# Plan/# Better plan/; s/\\[ \\]/[x]/' PLAN.md")
    project.run(tasks("files: PLAN.md\ncheck: `true`", "shell: `true`"), "--task", "1")

    assert project.read().startswith("# Better plan")
    assert (project.ticks(), project.is_clean()) == ("x ", True)


def test_moving_the_plan_to_completed_archives_it_at_the_end(project):
    project.agent("mkdir completed; mv PLAN.md completed/; touch a")
    project.run(tasks("check: `true`", "shell: `test -e PLAN.md`"))

    assert (project.ticks("completed/PLAN.md"), project.is_clean()) == ("xx", True)
    assert not (project.root / "PLAN.md").exists()
    assert "completed" in project.planrun("watch", "PLAN.md")


def test_an_ignored_file_of_the_agents_cannot_make_a_check_pass(project):
    project.commit({".gitignore": "lib/\n"})
    project.agent("mkdir -p lib; touch lib/needed other")
    project.run(tasks("check: `test -e lib/needed`\nretries: 0"), code=1)

    assert project.ticks() == " "


def test_blocking_findings_go_to_a_developer_and_are_reviewed_again(project):
    review = f"if [ -e fix-1 ]; then {finding('minor')}; else {finding('major')}; fi"
    project.agent('touch "$PLANRUN_TASK"', review)
    said = project.run(tasks("", settings={"checks": ["true"]}))

    assert "[major] a: off by one" in project.prompt("fix-1")
    assert project.subjects()[2:] == ["Part 1", "Mend what the review found"]
    assert "Review: [minor] a: off by one" in said
    assert project.view().state == "completed_with_findings"


def test_a_review_that_never_passes_ends_with_the_user(project):
    project.agent('touch "$PLANRUN_TASK"', finding("critical"))
    said = project.run(tasks("check: `true`"), code=3)

    assert "off by one" in said
    assert len(project.view().fixes) == 3
    project.planrun("land", code=2)
    assert project.subjects()[2:] == []


def test_only_a_well_formed_review_of_this_commit_by_a_reader_counts(project):
    project.set_sandbox(mode="off")
    project.agent(
        "touch a",
        f"""
        case $PLANRUN_ATTEMPT in
          1) ;;
          2) report '{{"commit": "0123456789", "findings": []}}' ;;
          3) touch edited; {PASSING_REVIEW} ;;
          4) report '{{"commit": ' ;;
          *) {PASSING_REVIEW} ;;
        esac
        """,
    )
    assert "may change nothing" in project.run(tasks("check: `true`"), code=3)
    assert "names commit 0123456789" in project.prompt("review", 3, "reviewer")

    project.planrun("resume")
    assert "not valid JSON" in project.prompt("review", 5, "reviewer")
    assert project.git("ls-files").split() == ["PLAN.md", "README.md", "a"]


def test_the_review_waits_for_the_run_that_finishes_the_plan_and_covers_the_rest(project):
    project.agent('echo "work of $PLANRUN_TASK" > "file-$PLANRUN_TASK"')
    project.run(tasks("check: `true`", "shell: `touch b`"), "--task", "1")
    assert not list(project.out.glob("prompt-reviewer-*"))

    project.run()
    assert "+work of 1" in project.prompt("review", role="reviewer")


def test_each_task_can_be_reviewed_by_itself(project):
    review = f"if grep -q 2 a; then {PASSING_REVIEW}; else {finding('major')}; fi"
    project.agent('echo "$PLANRUN_ATTEMPT" > a', review, settings='review = "task"')
    project.run(tasks("check: `true`"))

    assert "off by one" in project.prompt(1, attempt=2)
    assert project.read("a") == "2\n"


def test_a_role_is_held_to_what_it_may_edit(project):
    project.set_sandbox(mode="off")
    project.agent(
        '[ "$PLANRUN_ATTEMPT" = 2 ] || touch app.py; '
        '[ "$PLANRUN_ROLE" != tester ] || touch test_app.py'
    )
    project.run(tasks("role: researcher", "role: tester", settings={"checks": ["true"]}))

    assert "may change nothing" in project.prompt(1, 2, "researcher")
    assert "only tests" in project.prompt(2, 2, "tester")
    assert project.git("ls-files").split() == ["PLAN.md", "README.md", "test_app.py"]


def test_a_missing_prerequisite_blocks_and_spends_no_retry(project):
    project.agent("""
        if [ -e "$OUT/token" ]; then touch a; else
        report '{"status": "blocked", "prerequisite": "credentials",
                 "evidence": "TOKEN is unset"}'; fi
    """)
    assert "TOKEN is unset" in project.run(tasks("check: `true`\nretries: 0"), code=3)
    assert [action.verb for action in project.view().tasks[0].actions] == ["retry", "skip", "pause"]

    project.release("token")
    project.planrun("retry", "1")
    project.planrun("watch")
    assert project.ticks() == "x"


def test_a_silent_agent_times_out(project):
    project.agent("sleep 600", settings='idle_timeout = "1s"')

    assert "silent for too long" in project.run(tasks("retries: 0"), code=1)


@pytest.mark.parametrize(
    ("work", "reason"),
    [
        ("git rm -q tests/test_a.py", "deletes or renames the test file tests/test_a.py"),
        ("sed -i '1i @pytest.mark.skip' tests/test_a.py", "adds a skip or only marker"),
        ("echo 'exit 0' > check.sh", "changes check.sh"),
    ],
)
def test_weakening_the_checks_is_a_gate_unless_the_task_owns_the_file(project, work, reason):
    project.commit({"tests/test_a.py": "def test_a(): pass\n", "check.sh": "true\n"})
    project.agent(work)
    assert reason in project.run(tasks("", settings={"checks": ["sh check.sh"]}), code=3)
    assert project.ticks() == " "

    project.planrun("cancel")
    project.edit("Part 1\n", "Part 1\nfiles: tests/test_a.py, check.sh\n")
    project.run()
