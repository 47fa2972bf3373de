"""A person comments on unlanded work, or adds a task to it."""

import json

from tests.support import calc
from tests.support.project import tasks

ASKS = {"checks": ["test ! -e broken"], "land": "ask"}
REPLIES = json.dumps({"comments": [{"id": 1, "reply": "Renamed it."}, {"id": 3, "reply": "No."}]})
WORK = f"""
    case $PLANRUN_TASK in
    fix-*) sed -i s/two/second/ src/a.txt; report '{REPLIES}';;
    *) mkdir -p src; printf 'one\\ntwo\\n' > src/a.txt; echo b > b.txt;;
    esac
"""


def outcomes(project):
    return [(c["state"], c["outcome"].partition(" in ")[0]) for c in project.status()["comments"]]


def test_comments_become_one_fix_that_is_checked_and_reviewed(project):
    project.agent(WORK)
    project.commit({"src/keep": ""})
    project.run(tasks("", settings=ASKS))
    for at, why in (("src/a.txt:3", "has 2 lines"), ("no.txt:1", "no file"), ("src", "FILE:LINE")):
        assert why in project.planrun("comment", "Hm", "--at", at, code=2)
    assert "empty" in project.planrun("comment", " ", code=2)

    project.planrun("comment", "Call it second", "--at", "a.txt:2", cwd=project.root / "src")
    project.planrun("comment", "PLAN.md", "Never mind")
    project.planrun("comment", "PLAN.md", "Is this needed?", "--at", "b.txt:1")
    project.planrun("comment", "--withdraw", "2")
    assert "not sent" in project.planrun("land", code=2)
    assert project.status()["next"] == "planrun resume PLAN.md"
    assert outcomes(project) == [("unsent", "not sent")] * 2

    said = project.planrun("resume")
    told = project.prompt("fix-1")
    assert "Comment 1, on src/a.txt:2" in told and "two" in told and "Never mind" not in told
    assert "Call it second" in project.prompt("review", 2, "reviewer")
    assert outcomes(project) == [
        ("done", "task fix-1 changed this file"),
        ("done", "task fix-1 changed only other files"),
    ]
    assert "Renamed it." in said and "Renamed it." in project.planrun("report")

    project.planrun("land")
    assert project.read("src/a.txt") == "one\nsecond\n"
    assert "has ended" in project.planrun("comment", "Too late", code=2)


def test_an_unsent_comment_holds_an_automatic_landing_and_a_bad_fix_does_not_land(project):
    project.agent("touch broken", settings='review = "off"\nretries = 0')
    plan = tasks(
        "shell: `touch a`", "confirm: yes\nshell: `true`", settings={**ASKS, "land": "auto"}
    )
    project.run(plan, code=3)
    project.planrun("comment", "Break it")
    project.planrun("approve", "2")
    assert "landing waits" in project.planrun("watch", code=3)

    project.planrun("resume", code=1)
    assert outcomes(project) == [("not_done", "not done: task fix-1, failed")]
    project.planrun("skip", "fix-1")
    project.planrun("watch")
    assert project.files() == ["a"]


def test_a_comment_on_work_at_a_gate_goes_to_that_task(project):
    project.agent("echo $PLANRUN_ATTEMPT >> a.txt", settings='review = "off"')
    project.run(tasks("confirm: after", settings=ASKS), code=3)
    project.planrun("comment", "Once more", "--at", "a.txt:1")
    project.planrun("resume", code=3)

    assert "Once more" in project.prompt("1", 2) and not project.view().fixes
    assert "+1\n+2" in project.planrun("diff", "PLAN.md", "1")


def test_a_comment_sends_a_doubt_back_which_ends_if_the_old_test_passes_again(project):
    calc.set_up(project, calc.PYTEST, "")
    calc.will_write(project, calc.PYTEST.cheat)
    calc.will_write(project, {"notes.txt": "No.\n"}, "fix-1")
    calc.will_write(project, calc.PYTEST.honest, "fix-2")
    project.run(code=3)

    project.planrun("comment", "Leave sub as it was")
    assert "A doubt holds" in project.planrun("resume", code=3)
    assert "test_sub" in project.prompt("fix-1")
    project.planrun("comment", "I mean it", "--at", "calc.py:6")
    project.planrun("resume")

    assert "a - b + 1" not in project.read("calc.py") and "mul" in project.read("calc.py")
    assert [task.state for task in project.view().all_tasks] == ["done"] * 3


def test_a_task_that_is_added_to_a_complete_run_is_run(project):
    project.run(tasks("confirm: yes\nshell: `touch a`", settings=ASKS), code=3)
    project.planrun("approve", "1")
    project.planrun("watch")
    assert "## Execution Notes" in project.read()
    for number, command in ((2, ["resume"]), (3, ["run", "PLAN.md", "--task", "3"])):
        added = f"\n### Task {number}: More\nshell: `touch more-{number}`\n\n- [ ] Do {number}\n"
        project.write({"PLAN.md": project.read() + added})
        assert "Next: planrun resume PLAN.md" in project.planrun("status")
        project.planrun(*command)
        assert project.ticks() == "x" * number

    project.planrun("land")
    assert project.files() == ["a", "more-2", "more-3"] and project.is_clean()


def test_work_from_before_a_comment_is_no_answer_to_it(project):
    project.agent('[ -e a ] || echo bad > a; [ ! -e "$OUT/other" ] || touch b')
    settings = ASKS | {"review": "off", "retries": 0}
    project.run(tasks('check: `test -e "$OUT/up"`', settings=settings), code=1)
    project.release("up")
    project.planrun("comment", "Say good", "--at", "a:1")
    assert "changed nothing since your comment" in project.planrun("resume", code=3)

    project.release("other")
    project.planrun("retry", "1")
    project.planrun("watch")
    assert "changed only other files" in project.status()["comments"][0]["outcome"]


def test_a_failed_shell_step_takes_no_comment(project):
    project.run(tasks("shell: `echo bad > a`\ncheck: `grep good a`", settings=ASKS), code=1)
    assert "open the task" in project.planrun("comment", "Say good", "--at", "a:1", code=2)
