"""A person opens a task or a run, works there, and submits or commits."""

import time
from unittest import mock

import psutil
import pytest

from planrun.runtime.runs.repository import Repository
from planrun.service.maintenance.cleanup import clean_up
from tests.support.machine import wait_for
from tests.support.made_up import GITHUB_TOKEN
from tests.support.opened import commit_in, opened
from tests.support.project import PASSING_REVIEW, held_until, says, tasks
from tests.support.remote import Remote

CHECKED = {"checks": ["test ! -e broken"], "review": "off", "retries": 0}
COUNTS = 'echo $PLANRUN_TASK >> "$OUT/calls"'


def clean_up_next_month(project):
    """Gives why the run is kept, if it is."""
    later = mock.patch("time.time", return_value=time.time() + 3e6)
    with mock.patch.dict("os.environ", project.env, clear=True), later:
        return clean_up(Repository.at(project.root))[0].kept_because


def test_a_failed_task_is_mended_by_hand_and_checked_with_no_agent(project):
    project.agent(f"{COUNTS}; echo wrong > part-$PLANRUN_TASK")
    project.commit({".gitignore": ".env\ntool\n"})
    project.write({".env": "PORT=1\n"})
    settings = CHECKED | {"setup": ["touch tool"], "copy": [".env"]}
    project.run(tasks("check: `grep right part-1`", "", settings=settings), code=1)
    assert "Take it over with `open` first" in project.planrun("submit", "1", code=2)
    assert "waits for task 1" in project.planrun("open", "PLAN.md", "2", code=2)

    folder = opened(project, "1")
    assert [(folder / name).read_text() for name in ("part-1", "tool", ".env")] == [
        *("wrong\n", "", "PORT=1\n")
    ]
    assert project.sh("git", "status", "-s", cwd=folder).stdout == "?? part-1\n"

    (folder / "part-1").write_text("still wrong\n")
    project.planrun("resume", code=1)
    project.planrun("submit", "PLAN.md", "1", code=1)
    (folder / "part-1").write_text("right\n")
    (folder / "debug.log").write_text("mine")
    assert opened(project, "1") == folder and project.lines_in("calls") == ["1"]
    said = project.planrun("submit", "PLAN.md", "1", cwd=folder)

    assert project.lines_in("calls") == ["1", "2"] and project.ticks() == "xx"
    assert project.files() == ["part-1", "part-2"] and "debug.log" in said
    assert (folder / "debug.log").read_text() == "mine" and not (folder / "part-2").exists()
    first, name = project.status()["tasks"][0], project.git("config", "user.name")
    assert (first["verified"], first["done_by"]) == (True, name)
    assert f"Planrun-Done-By: {name}" in project.git("log", "-1", "--format=%B", first["commit"])
    project.git("clone", "-q", ".", "../clone")
    assert f"by hand ({name})" in project.planrun("show", "PLAN.md", cwd=project.scratch / "clone")

    assert str(folder) in clean_up_next_month(project)
    (folder / "debug.log").unlink()
    assert clean_up_next_month(project) is None and not folder.exists()


def test_opening_stops_the_worker_and_handing_back_keeps_both_parts(project):
    project.agent(f"if [ -e mine ]; then touch rest; else touch half; {held_until('w')}; fi")
    project.run(tasks("", settings=CHECKED), "--detach")
    worker = psutil.Process(project.begun("w"))

    folder = opened(project, "1")
    assert not worker.is_running() and (folder / "half").exists()
    assert (project.until("waiting").tasks[0].label) == "with you"
    (folder / "mine").touch()
    (folder / "README.md").write_text(f"token = '{GITHUB_TOKEN}'\n")
    assert "README.md cannot be committed" in project.planrun("submit", "1", code=2)
    project.sh("git", "checkout", "README.md", cwd=folder)
    project.planrun("retry", "1")
    project.planrun("watch")

    assert project.files() == ["half", "mine", "rest"] and not (folder / "rest").exists()
    assert project.status()["tasks"][0]["done_by"] is None
    assert GITHUB_TOKEN not in project.every_object()


def test_a_shell_step_done_by_hand_does_not_claim_its_command(project):
    project.run(tasks("shell: `false`", settings=CHECKED), code=1)
    folder = opened(project, "1")
    assert "Nothing was changed" in project.planrun("submit", "1", code=3)
    (folder / "made").touch()
    project.planrun("submit", "1")

    [task] = project.view().tasks
    assert (task.label, task.verified) == ("checked", False)
    assert "$ false" not in project.git("log", "--format=%B") and project.files() == ["made"]
    assert "Ran `false`" not in project.planrun("report")


@pytest.mark.parametrize("submitted", [False, True])
def test_a_shell_step_that_is_handed_back_names_and_keeps_what_it_cannot_use(project, submitted):
    step = 'shell: `test -e "$OUT/up"`\ncheck: `test ! -e mine`'
    project.run(tasks(step, settings=CHECKED), code=1)
    folder = opened(project, "1")
    (folder / "mine").touch()
    if submitted:
        project.planrun("submit", "1", code=1)
    project.release("up")
    project.planrun("retry", "1")

    assert f"left as it is in {folder}: mine" in project.planrun("watch")
    assert str(folder) in clean_up_next_month(project)


def test_opening_a_task_again_keeps_its_changes_for_the_worker(project):
    project.agent("[ ! -e first ] || touch right; touch begun")
    other = "dependsOn: []\nconfirm: yes\nshell: `touch other`"
    project.run(tasks("check: `test -e right`", other, settings=CHECKED), code=3)
    folder = opened(project, "1")
    (folder / "first").touch()
    project.planrun("submit", "1", code=3)
    project.planrun("approve", "2")
    project.planrun("watch", code=1)
    (folder / "second").touch()
    opened(project, "1")

    project.planrun("retry", "1")
    project.planrun("watch")
    assert project.files() == ["begun", "first", "other", "right", "second"]


def test_a_submission_is_bound_by_no_role_and_sees_the_users_new_commits(project):
    project.agent("exit 1")
    project.run(tasks("role: tester\ncheck: `cat app.py tool.cfg`", settings=CHECKED), code=1)
    (opened(project, "1") / "app.py").touch()
    project.commit({"tool.cfg": ""})
    project.planrun("submit", "1")
    assert project.files() == ["app.py", "tool.cfg"]


def test_a_submission_does_not_tick_a_step_that_its_worker_left_out(project):
    project.agent(f"echo tpyo > a; {says(steps_left=[2])}")
    plan = tasks("check: `grep typo a`", settings=CHECKED) + "- [ ] Migrate the data\n"
    project.run(plan, code=1)
    (opened(project, "1") / "a").write_text("typo\n")
    project.planrun("submit", "1", code=None)
    assert project.read("a") == "typo\n" and project.ticks() == "x "


def test_a_retry_of_a_blocked_submission_gives_it_to_no_agent(project):
    project.agent(f"{COUNTS}; echo wrong > a", f'[ -e "$OUT/up" ] || exit 75; {PASSING_REVIEW}')
    project.run(tasks("check: `grep right a`", settings=CHECKED | {"review": "task"}), code=1)
    (opened(project, "1") / "a").write_text("right\n")
    project.act("submit", "1")
    wait_for(lambda: project.view().tasks[0].state == "blocked", "its review is blocked")
    project.release("up")

    project.planrun("retry", "1")
    project.planrun("watch")
    assert project.lines_in("calls") == ["1"] and project.read("a") == "right\n"


def test_an_approval_never_leaves_changes_in_the_folder_behind(project):
    project.run(tasks("shell: `touch a`", "role: human", settings=CHECKED), code=3)
    folder = opened(project, "2")
    (folder / "b").touch()

    assert "would leave out" in project.planrun("approve", "2", code=2)
    project.planrun("submit", "2")
    assert project.files() == ["a", "b"]


@pytest.mark.parametrize("landing", [(), ("--pr",)], ids=["here", "by-request"])
def test_a_change_after_submit_is_named_once_and_kept(project, landing):
    Remote(project, tasks("shell: `false`", settings=CHECKED | {"land": "ask"}))
    project.run(code=1)
    folder = opened(project, "1")
    for name in ("same", "late"):
        (folder / name).write_text("submitted")
    project.planrun("submit", "1")
    (folder / "late").write_text("too late")

    named = f"left as it is in {folder}: late (changed after Submit)\n"
    assert named in project.planrun("land", *landing)
    assert project.planrun("land").count(named) == 1
    assert project.git("show", f"{project.view().branch}:late") == "submitted"
    if not landing:
        assert str(folder) in clean_up_next_month(project)
    assert (folder / "late").read_text() == "too late"


def test_a_skipped_task_names_its_folder(project):
    project.run(tasks("shell: `false`", settings=CHECKED), code=1)
    folder = opened(project, "1")
    project.planrun("skip", "1")
    assert f"is still in {folder}" in project.planrun("watch")


def test_a_submission_that_newer_work_overtook_is_opened_with_both_sides(project):
    other = "dependsOn: []\nconfirm: yes\nshell: `echo theirs > same`"
    project.run(tasks("shell: `false`", other, settings=CHECKED), code=3)
    folder = opened(project, "1")
    (folder / "same").write_text("mine\n")
    project.planrun("approve", "2")
    project.planrun("watch", code=1)

    assert "conflict with newer work in same" in project.planrun("submit", "1", code=1)
    assert opened(project, "1") == folder
    assert {"mine", "theirs", "======="} <= set((folder / "same").read_text().split())
    project.planrun("submit", "1", code=1)
    (folder / "same").write_text("both\n")
    project.planrun("submit", "1")
    assert project.read("same") == "both\n"


def test_in_place_the_folder_is_the_checkout(project):
    project.agent("echo wrong > part")
    project.run(tasks("check: `grep right part`", settings=CHECKED), "--in-place", code=1)
    assert opened(project, "1") == project.root
    project.write({"part": "right\n"})
    project.planrun("submit", "1")
    assert project.git("show", "HEAD:part") == "right" and project.is_clean()


def test_commits_in_the_opened_run_are_checked_and_included(project):
    project.run(tasks("shell: `touch a`", settings=CHECKED | {"land": "ask"}))
    folder = opened(project)
    assert (folder / "a").exists() and project.files() == []

    commit_in(project, folder, "broken")
    assert f"Your commits in {folder} are not in the run" in project.planrun("status")
    assert "test ! -e broken" in project.planrun("land", code=3) and project.files() == []
    project.sh("git", "rm", "-q", "broken", cwd=folder)
    commit_in(project, folder, "mine")
    project.planrun("resume")
    (folder / "tried").touch()
    said = project.planrun("land")

    assert project.files() == ["a", "mine"] and project.subjects()[-1] == "Write mine"
    assert f"left as it is in {folder}: tried\n" in said and "Your commits" not in said
    commit_in(project, folder, "late")
    assert "came too late" in project.planrun("status")
    project.sh("git", "checkout", "-q", "HEAD~4", cwd=folder)
    assert "Your commits" not in project.planrun("status")


def test_a_commit_on_the_runs_branch_survives_later_tasks_and_a_rollback(project):
    plan = tasks(
        "shell: `touch a`",
        "shell: `touch b`",
        "dependsOn: [1]\nconfirm: yes\nshell: `touch c`",
        settings=CHECKED | {"land": "ask"},
    )
    project.run(plan, code=3)
    branch, beside = project.view().branch, project.scratch / "beside"
    project.git("worktree", "add", "-q", beside, branch)
    commit_in(project, beside, "mine", "", "-m", "My own", "--author", "Other <o@example.com>")
    project.git("worktree", "remove", beside)

    project.planrun("rollback", "2")
    for command in ("skip 2", "approve 3", "resume", "land"):
        project.planrun(*command.split())

    assert project.files() == ["a", "c", "mine"]
    assert project.git("log", "--format=%an %s", "--", "mine") == "Other My own"


def test_an_amend_of_the_runs_last_commit_is_included(project):
    project.run(tasks("shell: `echo tpyo > a`", settings=CHECKED | {"land": "ask"}))
    commit_in(project, opened(project), "a", "typo\n", "--amend", "--no-edit")
    project.planrun("land")
    assert project.read("a") == "typo\n" and project.view().tasks[0].verified


def test_a_commit_that_was_included_can_be_amended(project):
    project.run(tasks("shell: `touch a`", settings=CHECKED | {"land": "ask"}))
    folder = opened(project)
    commit_in(project, folder, "oops")
    project.planrun("resume")
    project.sh("git", "rm", "-q", "oops", cwd=folder)
    commit_in(project, folder, "mine", "", "--amend", "--no-edit")

    project.planrun("land")
    assert project.files() == ["a", "mine"]


def test_a_secret_in_the_opened_run_stays_there_until_it_is_amended_away(project):
    project.run(tasks("shell: `touch a`", settings=CHECKED | {"land": "ask"}))
    folder = opened(project)
    commit_in(project, folder, "conf.py", f"token = '{GITHUB_TOKEN}'\n")
    assert "Amend them" in project.planrun("land", code=None) and project.files() == []

    commit_in(project, folder, "conf.py", "token = None\n", "--amend", "--no-edit")
    project.planrun("land")
    assert project.files() == ["a", "conf.py"] and GITHUB_TOKEN not in project.every_object()


def test_an_edit_of_the_plan_in_the_opened_run_outlasts_later_tasks(project):
    project.run(tasks("shell: `true`", "confirm: yes\nshell: `true`", settings=CHECKED), code=3)
    folder = opened(project)
    edited = (folder / "PLAN.md").read_text().replace("# Plan\n", "# Plan\n\nMy own words.\n")
    commit_in(project, folder, "PLAN.md", edited)
    project.planrun("resume", code=3)
    project.planrun("approve", "2")
    project.planrun("watch")

    assert "My own words." in project.read() and project.ticks() == "xx" and project.is_clean()
