"""Starts a run's controller."""

import os
import subprocess
import sys
import threading
import traceback
from typing import IO

from planrun.errors import PlanrunError
from planrun.runtime.controller.__main__ import main
from planrun.runtime.presence import announce, last_words
from planrun.store.atomic_write import private_folder
from planrun.store.locks import Lock
from planrun.store.paths import Paths

_may_fork = False


def try_control(paths: Paths, run_id: str) -> Lock | None:
    """Whoever holds this lock alone writes the run's events."""
    lock = Lock.try_take(paths.run(run_id) / "controller.lock")
    if lock:
        announce(paths, run_id, os.getpid())
    return lock


def allow_forking() -> None:
    """For a short-lived process. A fork has the modules already, which halves a run's start."""
    global _may_fork
    _may_fork = sys.platform == "linux"


def hand_over(paths: Paths, run_id: str, lock: Lock) -> None:
    """The new controller inherits the lock, so there is no moment at which a second could start."""
    log = private_folder(paths.run(run_id)) / "controller.log"
    start = _fork if _may_fork and threading.active_count() == 1 else _execute
    with lock, log.open("ab") as errors:
        pid = start([str(paths.git_dir), run_id, str(lock.descriptor)], lock, errors)
        if not pid.isdigit():
            announce(paths, run_id, None)
            raise PlanrunError(f"The controller could not be started. {last_words(paths, run_id)}")
        announce(paths, run_id, int(pid))


def _execute(arguments: list[str], lock: Lock, errors: IO[bytes]) -> bytes:
    return subprocess.run(
        [sys.executable, "-P", "-m", "planrun.runtime.controller.__main__", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=errors,
        cwd="/",
        pass_fds=[lock.descriptor],
        start_new_session=True,
        check=False,
    ).stdout


def _fork(arguments: list[str], lock: Lock, errors: IO[bytes]) -> bytes:
    sys.stdout.flush()
    sys.stderr.flush()
    ours, theirs = os.pipe()
    if child := os.fork():
        os.close(theirs)
        with open(ours, "rb") as answer:
            pid = answer.read()
        os.waitpid(child, 0)
        return pid
    try:
        os.setsid()
        os.chdir("/")
        os.dup2(theirs, 1)
        os.dup2(errors.fileno(), 2)
        # Covered, not closed: the parent's objects still hold these numbers.
        nothing = os.open(os.devnull, os.O_RDWR)
        for descriptor in {*map(int, os.listdir("/proc/self/fd"))} - {
            1,
            2,
            nothing,
            lock.descriptor,
        }:
            os.dup2(nothing, descriptor, inheritable=descriptor == 0)
        main(arguments)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)


def ensure_controller(paths: Paths, run_id: str) -> bool:
    """Says whether it had to start one."""
    lock = try_control(paths, run_id)
    if lock:
        hand_over(paths, run_id, lock)
    return lock is not None
