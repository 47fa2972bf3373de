import json
import os
import shutil
import sqlite3
from contextlib import closing

import psutil
import pytest

from planrun.runtime.runs.repository import Repository
from planrun.workers.process.machine import machine_id
from tests.support.machine import wait_for
from tests.support.project import held_until, tasks

STEP = f'shell: `echo x >> "$OUT/ran"; touch half; {held_until("step")}; touch whole`'


def journal(project):
    return closing(sqlite3.connect(project.root / ".git/planrun/journal.db", isolation_level=None))


def rewrite_records(project, **changes):
    """Changes where the run and its processes say that they began. None takes a field out."""

    def changed(record):
        both = record | {name: changes[name] for name in changes.keys() & record.keys()}
        return {name: value for name, value in both.items() if changes.get(name, "") is not None}

    for name in ("controller.json", "identity.json", "spec.json"):
        for path in project.root.glob(f".git/planrun/runs/**/{name}"):
            path.write_text(json.dumps(changed(json.loads(path.read_text()))))
    with journal(project) as database:
        [(body,)] = database.execute("SELECT body FROM events WHERE seq = 1")
        started = json.loads(body)
        started["origin"] = changed(started["origin"])
        database.execute("UPDATE events SET body = ? WHERE seq = 1", [json.dumps(started)])


needs_a_machine_id = pytest.mark.skipif(not machine_id(), reason="this machine has no id")


def test_a_step_that_outlives_its_controller_is_reattached_and_runs_once(project):
    project.run(tasks(STEP), "--detach")
    project.begun("step")
    project.kill_controller()
    assert "A worker is still running" in project.planrun("watch", code=3)
    assert project.states() == ["waiting"]

    project.run(None, "--detach")
    project.release("step")
    project.planrun("watch")
    assert (project.lines_in("ran"), project.view().tasks[0].attempts) == (["x"], 1)


def test_a_git_that_outlives_its_controller_has_its_lane_to_itself(project):
    project.commit({".gitattributes": "m filter=slow\n", "a": "a\n", "m": "m\n", "z": "z\n"})
    slow = f'if [ ! -e "$OUT/m.begun" ]; then {held_until("m")}; fi; cat'
    project.git("config", "filter.slow.smudge", slow)
    project.run(tasks("shell: `cat a m z > all`"), "--detach")
    project.begun("m")
    project.kill_controller()

    with psutil.Popen(["planrun", "resume"], cwd=project.root, env=project.env):
        activity = f".git/planrun/runs/{project.view().id}/**/activity"

        def is_waiting():
            return any("earlier git" in file.read_text() for file in project.root.glob(activity))

        try:
            wait_for(lambda: is_waiting() or project.view().landed, "it waits, or has gone on")
        finally:
            project.release("m")
    assert (project.read("all"), project.view().remarks) == ("a\nm\nz\n", ())


def test_a_step_whose_outcome_is_unknown_becomes_a_gate(project):
    project.run(tasks(STEP), "--detach")
    project.lose_worker("step")
    assert "is unknown" in project.planrun("status")

    assert "Its supervisor died" in project.run(code=3)
    assert (project.states(), project.lines_in("ran")) == (["needs_approval"], ["x"])
    assert "half" in project.git("ls-tree", project.view().tasks[0].saved_ref)
    assert "could run it twice" in project.planrun("recover", project.scratch / "clone", code=2)

    project.release("step")
    project.planrun("approve", "1")
    project.planrun("watch")
    assert (project.lines_in("ran"), len(project.lanes())) == (["x", "x"], 2)


def test_nothing_of_a_worker_that_goes_on_writing_unsupervised_is_accepted(project):
    scribble = "while :; do echo x >> stale; sleep 0.02; done"
    project.agent(f"""
        if [ "$PLANRUN_ATTEMPT" = 2 ]; then touch fresh; else
        exec env -u PLANRUN_PROCESS sh -c 'echo $$ > "$OUT/work.begun"; {scribble}'; fi
    """)
    project.run(tasks("check: `true`\nretries: 0"), "--detach")
    worker = project.lose_worker("work").pid
    project.run()

    assert psutil.pid_exists(worker)
    assert project.git("ls-files").split()[2:] == ["fresh"]


def test_a_cancel_waits_for_proof_that_the_workers_are_gone(project):
    project.run(tasks(STEP), "--detach")
    project.lose_worker("step")

    assert "may still be running" in project.planrun("cancel")
    assert project.status()["next"] == "planrun cancel PLAN.md --force"
    project.run(code=2)
    project.planrun("cancel", "--force")
    assert project.view().state == "cancelled"


def test_a_cancel_survives_a_crash(project):
    fault = {"PLANRUN_FAULT": "journal:decided#1", "PLANRUN_FAULT_LOG": str(project.out / "points")}
    project.run(tasks(STEP), "--detach", env=fault)
    worker = project.begun("step")
    project.planrun("cancel")

    assert project.lines_in("points")[-1] == "journal:decided#1"
    assert (project.view().state, psutil.pid_exists(worker)) == ("cancelled", False)


def test_a_kill_while_a_tick_is_written_leaves_nothing_in_the_checkout(project):
    fault = {"PLANRUN_FAULT": "plan:staged#1", "PLANRUN_FAULT_LOG": str(project.out / "points")}
    project.run(tasks("shell: `touch a`"), env=fault, code=3)
    assert "plan:staged#1" in project.lines_in("points")
    assert (project.ticks(), project.is_clean()) == (" ", True)

    project.write({".planrun-0123456789ab.tmp": "Left by the first release"})
    project.run()
    assert (project.ticks(), list(project.root.rglob(".planrun-*.tmp"))) == ("x", [])


def test_a_lane_that_is_deleted_under_a_worker_is_replaced(project):
    project.set_sandbox(mode="off")
    project.agent('[ "$PLANRUN_ATTEMPT" = 2 ] && touch a || rm -rf "$PWD"')
    project.run(tasks("check: `true`\nretries: 0"))

    assert (project.root / "a").exists()


def test_a_full_disk_stops_the_run_with_the_cause_and_it_goes_on_afterwards(project):
    project.run(tasks(STEP), "--detach")
    project.begun("step")
    psutil.Process(project.view().controller_pid).rlimit(psutil.RLIMIT_FSIZE, (1000, 1000))
    project.release("step")
    assert "disk is full" in project.planrun("watch", code=3)

    project.run()
    assert (project.lines_in("ran"), project.ticks()) == (["x"], "x")


def test_a_reused_pid_is_not_taken_for_the_controller(project):
    project.run(tasks(STEP), "--detach")
    project.begun("step")
    pid = project.view().controller_pid
    project.kill_controller()
    [record] = project.root.glob(".git/planrun/runs/*/controller.json")
    record.write_text(record.read_text().replace(f'"pid": {pid}', f'"pid": {os.getpid()}'))

    assert (project.view().state, project.view().controller_pid) == ("interrupted", None)


def test_a_journal_that_is_newer_or_damaged_is_refused_untouched(project):
    project.run(tasks("confirm: yes\nshell: `true`"), code=3)
    path = project.root / ".git/planrun/journal.db"
    with journal(project) as database:
        database.execute("UPDATE events SET body = replace(body, '\"v\":1', '\"v\":2')")
        assert "newer planrun" in project.planrun("status", code=2)
        database.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    assert "newer planrun" in project.run(code=2)
    assert path.read_bytes() == before

    path.write_bytes(b"garbage" * 1000)
    assert "Accepted work is safe on the `planrun/*` branches" in project.run(code=2)
    assert path.read_bytes() == b"garbage" * 1000


def test_a_run_with_no_machine_id_goes_on_under_a_new_host_name_in_the_same_boot(project):
    project.run(tasks(STEP), "--detach")
    project.begun("step")
    rewrite_records(project, host="at-home", machine=None)
    assert project.view().controller_pid is not None

    project.kill_controller()
    project.run(None, "--detach")
    project.release("step")
    project.planrun("watch")
    assert (project.lines_in("ran"), project.ticks()) == (["x"], "x")


@needs_a_machine_id
def test_after_a_restart_the_machine_is_known_by_its_id_and_not_by_its_name(project):
    project.run(tasks(STEP), "--detach")
    project.lose_worker("step").kill()

    rewrite_records(project, boot="earlier", machine="a namesake")
    assert "planrun recover" in project.planrun("cancel", code=2)
    rewrite_records(project, host="at-home", machine="")
    assert "planrun recover" in project.planrun("cancel", code=2)

    rewrite_records(project, machine=machine_id())
    project.planrun("cancel")
    assert project.view().state == "cancelled"


def test_a_run_from_another_host_is_recovered_into_a_clone(project):
    project.agent(f'touch "f$PLANRUN_ATTEMPT"; {held_until("work")}')
    project.run(tasks('shell: `echo x >> "$OUT/ran"; touch a`', "check: `true`"), "--detach")
    project.begun("work")
    project.kill_controller()
    rewrite_records(project, host="far", machine="far", boot="far")
    assert "planrun recover" in project.run(code=2)
    assert "Force cancel" in [action.title for action in project.view().more_actions]

    clone = project.scratch / "clone"
    assert "Nothing was changed" in project.planrun("recover", "PLAN.md", clone)
    assert "--yes" in project.planrun("recover", "PLAN.md", clone, "--apply", code=2)
    assert not clone.exists()
    project.planrun("recover", "PLAN.md", clone, "--apply", "--yes")

    assert project.view().state == "cancelled"
    assert project.git("-C", clone, "remote") == ""
    assert all(path.stat().st_nlink == 1 for path in clone.glob(".git/objects/*/*"))
    assert "paused" in project.planrun("status", cwd=clone)
    with closing(Repository.at(clone)) as repository:
        assert repository.all_unfinished()[0].state.origin.machine == machine_id()
    project.release("work")
    project.planrun("resume", cwd=clone)
    assert project.git("-C", clone, "ls-files").split()[2:] == ["a", "f2"]
    assert project.lines_in("ran") == ["x"]


def test_a_repository_can_be_moved_while_a_run_waits(project):
    project.run(tasks("shell: `touch a`", "confirm: yes\nshell: `touch b`"), code=3)
    project.root = shutil.move(project.root, project.scratch / "moved")
    project.planrun("approve", "PLAN.md", "2")
    project.planrun("watch")

    assert (project.ticks(), project.is_clean()) == ("xx", True)
