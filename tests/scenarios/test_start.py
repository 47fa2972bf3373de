import os
from unittest import mock

import pytest

from planrun.engine.messages.requests import Reply
from planrun.service.runs import send, start
from tests.support import calc
from tests.support.project import tasks

RED = {"checks": ["test -e green || { echo no green here; exit 1; }"]}


def test_uncommitted_changes_are_left_out_and_it_says_so(project):
    project.commit({"PLAN.md": tasks("shell: `test ! -e mine`")})
    project.write({"mine": "x"})

    assert "without your uncommitted changes to mine" in project.run()
    assert project.git("status", "--porcelain") == "?? mine"


def test_a_failing_check_waits_and_a_mend_can_be_included(project):
    said = project.run(tasks("shell: `touch a`", settings=RED), code=3)
    assert "no green here" in said
    assert project.view().tasks[0].attempts == 0

    project.write({"green": ""})
    project.run(None, "--include-changes")
    assert project.subjects()[2:] == ["Save work in progress", "Part 1"]
    assert project.is_clean()


def test_a_failing_check_can_be_dropped(project):
    project.run(tasks("shell: `touch a`", settings=RED), code=3)
    project.run(None, "--drop-check", RED["checks"][0])

    assert project.view().state == "completed"


def test_a_check_that_was_let_fail_gives_warnings_until_it_passes(project):
    plan = tasks("shell: `touch a`", "shell: `touch green`", "shell: `rm green`", settings=RED)
    project.run(plan, "--allow-failing", code=1)

    assert project.states() == ["warning", "done", "failed"]


def test_a_check_that_was_let_fail_must_pass_by_the_finish(project):
    project.run(tasks("shell: `touch a`", settings=RED), "--allow-failing", code=3)
    assert not project.view().landed

    project.commit({"green": ""})
    project.planrun("resume")
    assert project.view().landed


def test_what_the_final_checks_find_goes_to_a_developer(project):
    project.agent('if [ "$PLANRUN_TASK" = fix-1 ]; then touch green; else touch a; fi')
    project.run(tasks("", settings=RED), "--allow-failing")

    assert "no green here\nIt exited 1." in project.prompt("fix-1")
    assert (project.root / "green").exists()


def test_a_new_project_gains_its_checks_and_cannot_lose_them(project):
    makefile = "shell: `printf 'test:\\n\\ttest ! -e broken\\n' > Makefile`"
    project.run(tasks(makefile, "files: Makefile\nshell: `rm Makefile`"), code=1)

    assert [task.detail[-16:] for task in project.view().tasks] == [
        "passed make test",
        "ke test` failed.",
    ]


def test_two_starts_at_once_make_one_run(project):
    project.commit(
        {"PLAN.md": tasks('shell: `echo x >> "$OUT/ran"`', "confirm: yes\nshell: `true`")}
    )
    both = "planrun run PLAN.md & planrun run PLAN.md; a=$?; wait $!; echo $a $?"

    assert project.sh("sh", "-c", both).stdout.splitlines()[-1] == "3 3"
    assert project.lines_in("ran") == ["x"]
    assert len(project.git("branch", "--list", "planrun/*").splitlines()) == 1


def test_a_checkout_task_can_be_the_one_that_mends_a_failing_check(project):
    project.run(tasks("where: checkout\nshell: `touch green`", settings=RED), "--allow-failing")

    assert project.view().state == "completed"


def test_another_runs_ticks_are_not_the_users_changes(project):
    project.commit({"OTHER.md": tasks("shell: `touch a`", "confirm: yes\nshell: `true`")})
    project.planrun("run", "OTHER.md", code=3)
    project.write({"mine": ""})
    project.run(tasks("shell: `test -e mine`"), "--include-changes")

    assert project.ticks("OTHER.md") == "x "
    assert "[x]" not in project.git("show", "HEAD:OTHER.md")


@pytest.mark.parametrize(
    ("question", "choice", "options"),
    [
        ("no-check", "unchecked", {"checks": None, "files": {}}),
        (f"check:{calc.UNITTEST.check}", "known", {"files": calc.UNITTEST.broken}),
    ],
)
def test_an_answer_at_the_start_lets_the_work_land(project, question, choice, options):
    calc.set_up(project, calc.UNITTEST, **options)
    calc.will_write(project, {"notes": "done"})

    with mock.patch.dict(os.environ, project.env, clear=True):
        handle = start.run_plan(project.root / "PLAN.md", start.RunOptions(interactive=True))
        send.until_at_rest(handle)
        send.answer_questions(handle, {question: Reply(choice)})

    project.planrun("watch")
    assert project.read("notes") == "done"


def test_a_git_that_is_too_old_is_named_by_run_and_doctor(project):
    project.commit({"PLAN.md": tasks("shell: `touch a`")})
    (old := project.scratch / "old" / "git").parent.mkdir()
    version = 'case "$*" in *version) echo git version 2.31.1; exit ;; esac'
    old.write_text(f'#!/bin/sh\n{version}\nexec {project.env["PATH"]}/git "$@"\n')
    old.chmod(0o755)
    project.env["PATH"] = f"{old.parent}:{project.env['PATH']}"

    for said in (project.run(code=2), project.planrun("doctor", code=1)):
        assert "needs git 2.32 or later, and the one on PATH is 2.31.1" in said
