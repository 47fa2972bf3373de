import psutil

from tests.support.machine import wait_for
from tests.support.project import tasks


def test_each_task_is_one_commit_with_its_tick(project):
    project.run(tasks("shell: `echo a > a.txt`\ncheck: `test -s a.txt`", "shell: `cp a.txt b.txt`"))

    assert project.subjects()[2:] == ["Part 1", "Part 2"]
    assert project.git("show", "--format=", "--name-only", "HEAD^").split() == ["PLAN.md", "a.txt"]
    assert project.git("show", "HEAD^:PLAN.md").count("[x]") == 1
    assert (project.ticks(), project.read("b.txt"), project.is_clean()) == ("xx", "a\n", True)
    run = project.status()
    assert (run["state"], run["landed"], run["plan"]) == ("completed", True, "PLAN.md")
    assert run["tasks"][1]["commit"] == project.git("rev-parse", "HEAD")
    trailers = project.git("log", "-1", "--format=%(trailers)", "HEAD^").splitlines()
    assert trailers == [
        f"Planrun-Run: {run['id']}",
        "Planrun-Plan: PLAN.md",
        "Planrun-Task: 1",
        "Planrun-Reading: tasks",
        "Planrun-Attempt: 1",
        "Planrun-Verdict: done",
        "Planrun-Check: test -s a.txt",
    ]
    assert "Nothing is left" in project.run()


def test_checks_see_the_very_commit_and_a_pass_is_not_repeated(project):
    check = 'git rev-parse HEAD >> "$OUT/checked"'
    project.run(tasks("shell: `touch a`", "shell: `true`", settings={"checks": [check]}))

    assert project.lines_in("checked") == project.git("rev-parse", "HEAD~2", "HEAD~1").split()


def test_a_failed_task_stops_only_its_dependants(project):
    said = project.run(
        tasks(
            "shell:\n```sh\necho partial > kept.txt; echo it broke >&2\nfalse\necho never\n```",
            "shell: `touch b`",
            "dependsOn: []\nshell: `touch c`",
        ),
        code=1,
    )

    assert "it broke" in said
    assert "Next: planrun retry PLAN.md 1" in said
    assert (project.states(), project.ticks()) == (["failed", "waiting", "done"], "  x")
    assert project.git("show", f"{project.view().tasks[0].saved_ref}:kept.txt") == "partial"
    assert not (project.root / "c").exists()
    assert "Only a complete run" in project.planrun("land", code=2)


def test_retry_repeats_the_checks_but_not_a_step_that_succeeded(project):
    task = 'shell: `echo ran >> "$OUT/step"`\ncheck: `test -e mended`\nretries: 2'
    project.run(tasks(task), code=1)
    project.commit({"mended": ""})

    project.planrun("retry", "PLAN.md", "1")
    project.planrun("watch")

    assert (project.lines_in("step"), project.ticks(), project.is_clean()) == (["ran"], "x", True)


def test_a_shell_task_is_retried_only_when_it_says_so(project):
    project.run(tasks('shell: `test "$PLANRUN_ATTEMPT" = 3`\nretries: 2', "shell: `false`"), code=1)

    assert [(task.state, task.attempts) for task in project.view().tasks] == [
        ("done", 3),
        ("failed", 1),
    ]


def test_what_a_check_leaves_is_neither_committed_nor_leaned_on(project):
    project.commit({".gitignore": "*.tmp\n"})
    plan = tasks(
        "shell: `touch a`\ncheck: `touch litter made.tmp`",
        "shell: `touch b`\ncheck: `test -e made.tmp`",
        "dependsOn: []\nshell: `touch c`\ncheck: `echo more >> README.md`",
    )
    said = project.run(plan, code=1)

    assert project.states() == ["done", "failed", "failed"]
    assert "may not change tracked files, and it changed README.md" in said
    assert "litter" not in project.git("ls-tree", "--name-only", project.view().branch)


def test_a_steps_ignored_output_is_there_for_its_check_and_later_steps(project):
    project.commit({".gitignore": "dist/\n"})
    project.run(
        tasks(
            "shell: `mkdir dist; echo 1 > dist/app`\ncheck: `test -e dist/app`",
            "shell: `cp dist/app out`",
        )
    )

    assert project.read("out") == "1\n"


def test_a_step_that_overruns_is_ended_with_all_that_it_started(project):
    step = 'setsid sleep 600 & echo $$ $! > "$OUT/pids"; wait'
    said = project.run(tasks(f"shell: `{step}`\ntimeout: 1s"), code=1)

    assert "timed out" in said
    assert not [pid for pid in project.lines_in("pids") if psutil.pid_exists(int(pid))]
    # The controller and its helpers may still be exiting when the command returns.
    wait_for(lambda: not project.own_processes(), "nothing of the run is left")


def test_one_task_takes_the_open_tasks_that_it_needs(project):
    plan = tasks(
        "shell: `touch a`", "dependsOn: []\nshell: `touch b`", "dependsOn: [1]\nshell: `touch c`"
    )
    project.run(plan, "--task", "3")
    assert (project.ticks(), project.is_clean()) == ("x x", True)

    project.run()
    assert project.subjects()[2:] == ["Part 1", "Part 3", "Part 2"]


def test_a_task_with_no_box_is_remembered_by_the_journal(project):
    project.run('# Plan\n\n### Task 1: Count\nshell: `echo x >> "$OUT/count"`\n')

    assert "Nothing is left" in project.run()
    assert project.lines_in("count") == ["x"]


def test_test_first_is_a_warning_until_the_checks_pass_again(project):
    plan = tasks(
        "shell: `touch red`\nexpect: fail",
        "shell: `rm red`",
        settings={"checks": ["test ! -e red"]},
    )
    project.run(plan.replace("rm red`", "rm red`\nconfirm: yes"), code=3)
    assert project.states() == ["warning", "needs_approval"]

    project.planrun("approve", "2")
    project.planrun("watch")
    assert (project.states(), project.view().state) == (["done", "done"], "completed")


def test_a_test_first_task_lands_alone_but_a_plan_never_finishes_red(project):
    plan = tasks(
        "shell: `touch red`\nexpect: fail",
        "shell: `true`\nexpect: fail",
        settings={"checks": ["test ! -e red"]},
    )
    project.run(plan, "--task", "1")
    assert project.view().landed

    assert "At the finish" in project.run(code=3)
    assert not project.view().landed


def test_a_checkout_task_runs_after_the_work_before_it_has_landed(project):
    remote = project.scratch / "remote.git"
    project.git("init", "-q", "--bare", remote)
    project.write({"mine.txt": "not for the run"})
    push = f"where: checkout\nshell: `git push -q {remote} main && echo v1 > VERSION`"
    project.run(tasks("shell: `touch a`", push, "shell: `cp VERSION copy`"))

    assert project.git("--git-dir", remote, "log", "-1", "--format=%s", "main") == "Part 1"
    assert project.subjects()[2:] == ["Part 1", "Part 2", "Part 3"]
    assert (project.read("copy"), project.git("status", "--porcelain")) == ("v1\n", "?? mine.txt")


def test_a_checklist_runs_and_keeps_its_bytes(project):
    plan = "\ufeff# 🎉 Chores\r\n\r\n- [ ] First 🎉\r\n  - shell: `touch a`\r\n"
    plan += "  - [ ] nested\r\n* [ ] Last\r\n  shell: `touch b`"
    project.run(plan)

    assert project.read() == plan.replace("[ ]", "[x]")
    assert project.is_clean()


def test_a_tasks_log_and_diff_come_from_the_run_that_did_it(project):
    project.run(tasks("shell: `echo first | tee a`", "shell: `touch b`"), "--task", "1")
    project.run()

    assert "+first" in project.planrun("diff", "PLAN.md", "1")
    assert "    first" in project.planrun("log", "PLAN.md", "1")
    assert "first" not in project.planrun("diff", project.view().id, "1")
