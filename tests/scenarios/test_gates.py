import json

import psutil
import pytest

from planrun.engine.messages.requests import Refusal
from planrun.service.plans.lookup import find_run
from planrun.service.runs import actions
from tests.support.project import held_until, tasks


def test_a_gate_holds_up_only_its_dependants(project):
    plan = tasks(
        'risk: high\nshell: `touch "$OUT/ran"`',
        "shell: `touch b`",
        "dependsOn: []\nshell: `touch c`",
    )
    said = project.run(plan, code=3)
    assert project.states() == ["needs_approval", "waiting", "done"]
    assert "Next: planrun approve PLAN.md 1" in said
    project.run(code=3)
    assert not (project.out / "ran").exists()

    project.planrun("approve", "PLAN.md", "1")
    project.planrun("watch", "PLAN.md")

    assert (project.ticks(), project.is_clean()) == ("xxx", True)
    assert "Task 1: approved by Tester" in project.read()
    assert "Planrun-Approved-By: Tester" in project.git("log", "-1", "HEAD^")


def test_an_outdated_controller_at_a_gate_is_replaced_in_its_own_environment(project):
    project.warm = False  # The system tells only of the environment that a process began with.
    project.run(tasks('confirm: yes\nshell: `echo $MINE > "$OUT/seen"`'), code=3, env={"MINE": "a"})
    [code] = project.scratch.rglob("controller-code.json")
    old = psutil.Process(json.loads(code.with_name("controller.json").read_text())["pid"])
    code.unlink()
    project.planrun("approve", "1")
    project.planrun("watch")

    assert project.lines_in("seen") == ["a"]
    assert code.exists() and (not old.is_running() or old.status() == psutil.STATUS_ZOMBIE)


def test_an_approval_is_for_one_attempt(project):
    project.run(tasks('confirm: yes\nretries: 1\nshell: `echo x >> "$OUT/ran"; false`'), code=3)
    project.planrun("approve", "1")
    project.planrun("watch", code=3)

    assert (project.states(), project.lines_in("ran")) == (["needs_approval"], ["x"])


def test_a_gate_after_shows_the_diff_and_a_rejection_reaches_the_agent(project):
    project.agent('echo "try $PLANRUN_ATTEMPT" > a.txt')
    project.run(tasks("confirm: after\ncheck: `true`"), code=3)
    assert "+try 1" in project.planrun("diff", "PLAN.md", "1")
    assert project.ticks() == " "

    project.planrun("reject", "PLAN.md", "1", "--reason", "too terse")
    project.planrun("watch", code=1)
    project.run(code=3)
    assert "too terse" in project.prompt(1, attempt=2)
    project.planrun("approve", "1")
    project.planrun("watch")

    assert project.subjects()[2:] == ["Part 1"]
    assert (project.read("a.txt"), project.is_clean()) == ("try 2\n", True)


def test_an_edited_command_is_not_what_was_approved(project):
    project.run(tasks("confirm: yes\nshell: `touch old`"), code=3)
    project.edit("touch old", "touch new")

    # The second time, the run has certainly noticed the edit beforehand.
    for _ in range(2):
        assert "amend" in project.planrun("approve", "1", code=2)
    project.planrun("amend")
    assert "touch new" in project.planrun("watch", code=3)
    shown = project.view().tasks[0].actions[0]
    project.edit("Do part 1", "Do something else")
    with pytest.raises(Refusal, match="changed after it asked"):
        actions.carry_out(find_run(None, project.root), shown)
    project.planrun("approve", "1")
    project.planrun("watch")

    assert project.git("ls-files").split() == ["PLAN.md", "README.md", "new"]


def test_a_persons_task_waits_for_them_and_their_commit_is_used(project):
    plan = tasks("role: human\ncheck: `test -e key`", "shell: `cp key used`")
    plan += "\n### Task 3: Look at it (manual)\n\n- [ ] Look\n"
    project.run(plan, code=3)
    project.commit({"key": "k"})
    project.planrun("approve", "1")

    assert "Task 3 is left to you" in project.planrun("watch")
    assert (project.ticks(), project.read("used")) == ("xx ", "k")
    assert project.view().state == "completed_with_findings"


def test_a_skipped_task_is_never_ticked_and_its_dependants_are_told(project):
    project.agent("touch b")
    project.run(tasks("confirm: yes\nshell: `touch a`", "check: `true`"), code=3)

    project.planrun("skip", "PLAN.md", "1", "--reason", "no account\n- [x] forged")
    assert "skip: no account" in project.read()
    project.planrun("watch")

    assert (project.ticks(), project.is_clean()) == (" x", True)
    assert project.view().state == "completed_with_findings"
    assert "skipped, not done: no account" in project.prompt(2)


def test_skip_needs_no_run_and_running_that_task_takes_it_back(project):
    plan = tasks("shell: `touch a`", "shell: `touch b`")
    project.commit({"PLAN.md": plan})
    project.planrun("skip", "PLAN.md", "1", "--reason", "later")
    project.run()
    assert (project.states(), project.is_clean()) == (["skipped", "done"], True)

    project.run(None, "--task", "1")
    assert (project.read(), project.is_clean()) == (plan.replace("[ ]", "[x]"), True)


def test_skipping_a_running_task_stops_it_and_accepts_nothing_of_it(project):
    project.run(tasks(f"shell: `touch half; {held_until('step')}`", "shell: `touch b`"), "--detach")
    project.begun("step")
    project.planrun("skip", "1")
    project.planrun("watch")

    assert project.states() == ["skipped", "done"]
    assert not (project.root / "half").exists()
    assert "half" in project.git("ls-tree", project.view().tasks[0].saved_ref)


def test_a_worker_cannot_approve_its_own_gate(project):
    approve = f'planrun approve {project.root}/PLAN.md 1 2> "$OUT/said" || true'
    project.run(
        tasks("confirm: yes\nshell: `touch a`", f"dependsOn: []\nshell: `{approve}`"), code=3
    )

    assert project.states() == ["needs_approval", "done"]
    assert "may not" in (project.out / "said").read_text()
