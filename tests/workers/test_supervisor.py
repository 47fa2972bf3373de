import json
import os
import socket
import subprocess
import sys
from contextlib import suppress
from functools import partial

import psutil
import pytest

from planrun.workers.process.handle import Command, Supervised
from planrun.workers.process.marker import environment_in
from planrun.workers.process.spawn import start_supervisor
from tests.support.machine import wait_for
from tests.support.project import tasks


def until_ended(process):
    while process.alive:
        process.wait(60)


@pytest.fixture
def start(tmp_path, bin_folder):
    def start(script, **options):
        process = Supervised(tmp_path / "process")
        process.start(Command(("sh", "-c", script), tmp_path, {"PATH": str(bin_folder)}, **options))
        return process

    return start


@pytest.fixture
def sleeper(tmp_path):
    """Gives the process that `sleeps(name)` became, and ends it after the test."""
    found = []

    def sleeper(name):
        file = tmp_path / name
        found.append(
            psutil.Process(int(wait_for(lambda: file.exists() and file.read_text(), name)))
        )
        wait_for(lambda: found[-1].name() == "sleep", f"{name} sleeps")
        return found[-1]

    yield sleeper
    for process in found:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def sleeps(name):
    return f"sh -c 'echo $$ > {name}; exec sleep 600'"


def edit_record(process, name, **changes):
    record = process.folder / name
    record.write_text(json.dumps(json.loads(record.read_text()) | changes))


def kill_supervisor(process):
    psutil.Process(process.pid).kill()
    until_ended(process)


def test_children_that_hold_stdout_or_left_the_session_are_ended(start, tmp_path):
    stubborn = "setsid sh -c 'trap \"\" TERM; echo $$ > b; exec sleep 600' &"
    process = start(
        f"sleep 600 & echo $! > a; ({stubborn}); until [ -s b ]; do :; done; cat", input="hi"
    )
    until_ended(process)

    assert (process.exit.ok, process.tail("message", 100)) == (True, "hi")
    assert not any(psutil.pid_exists(int((tmp_path / name).read_text())) for name in "ab")


def test_a_gigabyte_of_output_keeps_memory_and_disk_bounded(start):
    process = start(r"printf 'first\377'; head -c 1000000000 /dev/zero; cat /proc/$PPID/status")
    until_ended(process)

    log = (process.folder / "output.log").read_bytes()
    assert log.startswith(b"first\xff")
    assert b"planrun left out" in log
    assert sum(path.stat().st_size for path in process.folder.iterdir()) <= 20_000_000
    peak_kb = int(process.tail("output.log", 3000).partition("VmHWM:")[2].split()[0])
    assert peak_kb < 100_000


def test_a_folder_that_was_revoked_never_starts_its_command(start, tmp_path):
    process = start("echo x >> ran")
    until_ended(process)
    assert not process.revoke_unless_begun()

    for name in ("identity.json", "exit.json"):
        (process.folder / name).unlink()
    assert process.revoke_unless_begun()
    with open(os.devnull, "r+b") as null:
        lifeline = start_supervisor(process.folder, {"PATH": "/bin"}, null.fileno(), null.fileno())
    with lifeline:
        lifeline.recv(1)
    assert (tmp_path / "ran").read_text() == "x\n"


def test_a_reused_pid_is_neither_taken_for_the_supervisor_nor_signalled(start):
    process = start("true")
    until_ended(process)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as bystander:
        record = process.folder / "identity.json"
        earlier = {**json.loads(record.read_text()), "pid": bystander.pid, "started": "1"}
        record.write_text(json.dumps(earlier))
        found = Supervised(process.folder)

        assert not found.alive
        found.stop()
        assert bystander.communicate(b"still here")[0] == b"still here"


def test_survivors_are_known_by_the_marker_or_the_session_and_left_alone(start, sleeper):
    process = start(f"(setsid {sleeps('marked')} &); exec env -u PLANRUN_PROCESS {sleeps('bare')}")
    marked, bare = sleeper("marked"), sleeper("bare")
    kill_supervisor(process)

    assert set(Supervised(process.folder).survivors()) == {marked.pid, bare.pid}
    assert {marked.status(), bare.status()} <= {psutil.STATUS_SLEEPING, psutil.STATUS_RUNNING}
    for each in (marked, bare):
        each.kill()
    wait_for(lambda: process.survivors() == [], "none is left")


def test_a_session_is_not_the_commands_after_a_reboot_or_once_its_pid_is_reused(
    start, sleeper, tmp_path
):
    process = start(f"exec env -u PLANRUN_PROCESS {sleeps('bare')}")
    bare = sleeper("bare")
    kill_supervisor(process)
    assert process.survivors() == [bare.pid]
    boot = json.loads((process.folder / "identity.json").read_text())["boot"]

    edit_record(process, "identity.json", boot="an earlier one")
    assert process.survivors() == []

    script = f"{sleeps('member')} & exec {sleeps('leader')}"
    with subprocess.Popen(["sh", "-c", script], cwd=tmp_path, start_new_session=True) as leader:
        sleeper("member")
        edit_record(process, "identity.json", boot=boot, pid=leader.pid, started="1")
        found = process.survivors()
        leader.kill()
    assert found == []


def test_only_a_restart_of_this_very_machine_proves_a_command_gone(start, monkeypatch):
    monkeypatch.setattr("planrun.workers.process.machine.machine_id", lambda: "this")
    process = start("true")
    until_ended(process)

    def is_proven_gone(machine, host):
        edit_record(process, "spec.json", machine=machine)
        edit_record(process, "identity.json", host=host, boot="earlier")
        return process.abandon()

    assert is_proven_gone("this", "renamed") and is_proven_gone("", socket.gethostname())
    assert not is_proven_gone("other", socket.gethostname()) and not is_proven_gone("", "renamed")
    (process.folder / "spec.json").write_text("")
    assert not process.abandon()


def test_a_frozen_command_can_still_be_stopped(start, tmp_path):
    process = start("echo $$ > pid; exec sleep 600")
    worker = psutil.Process(
        int(
            wait_for(
                lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text(), "it starts"
            )
        )
    )
    process.freeze(True)
    wait_for(lambda: worker.status() == psutil.STATUS_STOPPED, "it freezes")

    process.stop()
    until_ended(process)
    assert (process.exit.reason, worker.is_running()) == ("stopped", False)
    assert os.stat(process.folder).st_mode & 0o077 == 0


@pytest.fixture
def own_python(monkeypatch):
    """From its call on, each supervisor starts in a new Python, which runs `first` before it."""
    started = []

    def start_there(first, folder, env, stdin, stdout):
        ours, theirs = socket.socketpair()
        code = f"from planrun.workers.process import supervisor; {first}; "
        command = [sys.executable, "-c", f"{code}supervisor.main({theirs.fileno()})"]
        ours.sendall(json.dumps([str(folder), env]).encode())
        ours.shutdown(socket.SHUT_WR)
        with theirs:
            started.append(
                subprocess.Popen(command, stdin=stdin, stdout=stdout, pass_fds=[theirs.fileno()])
            )
        return ours

    yield lambda first="pass": monkeypatch.setattr(
        "planrun.workers.process.handle.start_supervisor", partial(start_there, first)
    )
    for process in started:
        process.terminate()
        process.wait()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_with_no_subreaper_detached_children_are_frozen_and_ended_and_no_others(
    start, own_python, sleeper, tmp_path
):
    own_python("supervisor._PR_SET_CHILD_SUBREAPER = -1; supervisor._GRACE_S = 0.1")
    unmarked = "env -u PLANRUN_PROCESS"
    (tmp_path / "daemon").write_text(
        f"(trap '' TERM; exec {unmarked} {sleeps('stubborn')}) & exec {sleeps('detached')}"
    )
    process = start(
        f"(setsid sh daemon &); ({unmarked} {sleeps('orphan')} &); exec {sleeps('worker')}"
    )
    *strays, worker = map(sleeper, ("detached", "stubborn", "orphan", "worker"))
    assert strays[0].ppid() != process.pid
    marker = f"PLANRUN_PROCESS={process.folder}"
    alike = {"PLANRUN_PROCESS": f"{process.folder}-2", "QUOTED": f" {marker}"}
    with subprocess.Popen(
        ["/bin/sh", "-c", "read line", marker], stdin=subprocess.PIPE, env=alike
    ) as bystander:
        process.freeze(True)
        wait_for(lambda: all(s.status() == psutil.STATUS_STOPPED for s in strays), "they freeze")
        process.freeze(False)
        wait_for(lambda: all(s.status() != psutil.STATUS_STOPPED for s in strays), "they go on")

        worker.kill()
        until_ended(process)
        assert [stray for stray in strays if not has_ended(stray)] == []
        bystander.communicate(b"still here\n")
    assert bystander.returncode == 0


def test_on_macos_an_argument_is_not_taken_for_a_variable():
    procargs = (3).to_bytes(4, sys.byteorder) + b"/bin/grep\0\0\0grep\0\0A=argument\0B=a b\0C="
    assert environment_in(procargs) == [b"B=a b", b"C="]


def test_a_forked_supervisor_equals_one_in_a_python_of_its_own(tmp_path, bin_folder, own_python):
    script = "env | grep -av _PROCESS; ls /proc/self/fd; grep ^Sig[BI] /proc/self/status; cat"
    env = {"PATH": str(bin_folder), "PYTHONHOME": "/nowhere", "ODD": "caf\xe9 \udc92\n"}

    def run(name):
        process = Supervised(tmp_path / name)
        process.start(Command(("sh", "-c", f"{script}; exit 7"), tmp_path, env, input="given"))
        until_ended(process)
        files = sorted(path.name for path in process.folder.iterdir())
        return process.exit, (process.folder / "output.log").read_bytes(), files

    forked = [run("first"), run("second")]
    own_python()
    ended, output, _ = plain = run("plain")

    assert forked == [plain, plain]
    assert ended.code == 7 and b"ODD=caf\xc3\xa9 \x92" in output and output.endswith(b"given")


def test_a_command_can_be_interrupted_though_its_starter_ignores_that(project):
    project.commit({"PLAN.md": tasks("shell: `! sh -c 'kill -INT $$' && ! sh -c 'kill -QUIT $$'`")})

    project.sh("sh", "-c", "ulimit -c 0; trap '' INT QUIT; exec planrun run PLAN.md")

    assert project.ticks() == "x"
