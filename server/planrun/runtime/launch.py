"""Starts a run's controller, and tells whether it has one."""

import json
import os
import subprocess
import sys
from pathlib import Path

from planrun.errors import PlanrunError
from planrun.store.files import private_folder, write_atomically
from planrun.store.locks import Lock
from planrun.store.places import Places
from planrun.workers import processes


def try_control(places: Places, run_id: str) -> Lock | None:
    """Whoever holds this lock alone writes the run's events."""
    lock = Lock.try_take(places.run(run_id) / "controller.lock")
    if lock:
        announce(places, run_id, os.getpid())
    return lock


def announce(places: Places, run_id: str, pid: int | None) -> None:
    """Readers go by this record, since probing the lock could keep a controller from taking it."""
    record = _record(places, run_id)
    if pid is None:
        record.unlink(missing_ok=True)
    else:
        write_atomically(record, json.dumps(processes.identify(pid)).encode())


def controller_pid(places: Places, run_id: str) -> int | None:
    try:
        identity = json.loads(_record(places, run_id).read_text())
    except (OSError, ValueError):
        return None
    return int(identity["pid"]) if processes.is_alive(identity) else None


def hand_over(places: Places, run_id: str, lock: Lock) -> None:
    """The new controller inherits the lock, so there is no moment at which a second could start."""
    log = private_folder(places.run(run_id)) / "controller.log"
    arguments = [str(places.git_dir), run_id, str(lock.descriptor)]
    with lock, log.open("ab") as errors:
        launcher = subprocess.run(
            [sys.executable, "-P", "-m", "planrun.runtime.main", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            cwd="/",
            pass_fds=[lock.descriptor],
            start_new_session=True,
            check=False,
        )
        if not launcher.stdout.isdigit():
            announce(places, run_id, None)
            raise PlanrunError(f"The controller could not be started. {last_words(places, run_id)}")
        announce(places, run_id, int(launcher.stdout))


def ensure_controller(places: Places, run_id: str) -> bool:
    """Says whether it had to start one."""
    lock = try_control(places, run_id)
    if lock:
        hand_over(places, run_id, lock)
    return lock is not None


def last_words(places: Places, run_id: str) -> str:
    log = places.run(run_id) / "controller.log"
    lines = log.read_text(errors="replace").strip().splitlines() if log.exists() else []
    return f"{lines[-1]} (from {log})" if lines else ""


def _record(places: Places, run_id: str) -> Path:
    return places.run(run_id) / "controller.json"
