import json
import os
import subprocess

import psutil
import pytest

from planrun.workers.process.handle import Command, Supervised
from tests.support.machine import wait_for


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
    process.start_supervisor(Command((), tmp_path, {"PATH": "/bin"}))
    until_ended(process)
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
