"""Starts a run's controller, and tells whether it has one."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from planrun.advice import for_this_audience
from planrun.errors import PlanrunError
from planrun.store.atomic_write import private_folder, write_atomically
from planrun.store.locks import Lock
from planrun.store.paths import Paths
from planrun.workers.process import identity

_PROCESS, _CODE, _LOG = "controller.json", "controller-code.json", "controller.log"
_LOADED_CODE = {"file": __file__, "written_at": os.stat(__file__).st_mtime_ns}
"""Tells this installation from the one that an upgrade puts in its place."""


def try_control(paths: Paths, run_id: str) -> Lock | None:
    """Takes the run's lock, if it is free. Only its holder writes the run's events."""
    if lock := Lock.try_take(paths.run(run_id) / "controller.lock"):
        announce(paths, run_id, os.getpid())
    return lock


def hand_over(paths: Paths, run_id: str, lock: Lock, env: Mapping[str, str] | None = None) -> None:
    """Starts a controller that inherits `lock`, so that no second one can start in between."""
    log = private_folder(paths.run(run_id)) / _LOG
    arguments = [str(paths.git_dir), run_id, str(lock.descriptor)]
    with lock, log.open("ab") as errors:
        pid = subprocess.run(
            [sys.executable, "-P", "-m", "planrun.runtime.controller", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            cwd="/",
            env=env,
            pass_fds=[lock.descriptor],
            start_new_session=True,
            check=False,
        ).stdout
        if not pid.isdigit():
            announce(paths, run_id, None)
            raise PlanrunError(f"The controller could not be started. {last_words(paths, run_id)}")
        announce(paths, run_id, int(pid))


def ensure_controller(paths: Paths, run_id: str) -> bool:
    """Starts a controller unless the run has one. True if it did."""
    if lock := try_control(paths, run_id):
        hand_over(paths, run_id, lock)
    return lock is not None


def replace_if_outdated(paths: Paths, run_id: str) -> None:
    """Restarts an idle controller whose code an upgrade has replaced, in its own environment.

    It would go on to load modules and templates of the new version into the old one.
    """
    pid = controller_pid(paths, run_id)
    if pid is None or _has_current_code(paths, run_id):
        return
    import psutil

    try:
        controller = psutil.Process(pid)
        # Its command line would not tell: the first release forked it from a front end.
        if not any(f.fd == 2 and f.path.endswith(_LOG) for f in controller.open_files()):
            return  # A front end, which holds the lock for a moment.
        env = controller.environ()
        controller.kill()
    except psutil.Error:
        return
    while controller_pid(paths, run_id) in (pid, None):
        if lock := try_control(paths, run_id):
            hand_over(paths, run_id, lock, env)
            break
        time.sleep(0.01)


def announce(paths: Paths, run_id: str, pid: int | None) -> None:
    """Records which process controls the run, or that none does.

    Readers go by this record, since probing the lock could keep a controller from taking it.
    """
    if pid is None:
        (paths.run(run_id) / _PROCESS).unlink(missing_ok=True)
    else:
        write_atomically(paths.run(run_id) / _CODE, json.dumps(_LOADED_CODE).encode())
        write_atomically(paths.run(run_id) / _PROCESS, json.dumps(identity.identify(pid)).encode())


def controller_pid(paths: Paths, run_id: str) -> int | None:
    try:
        record = json.loads((paths.run(run_id) / _PROCESS).read_text())
    except (OSError, ValueError):
        return None
    return int(record["pid"]) if identity.is_alive(record) else None


def last_controller(paths: Paths, run_id: str) -> str:
    """Tells one controller that died from the next. Empty if the last one left in good order."""
    try:
        return (paths.run(run_id) / _PROCESS).read_text()
    except OSError:
        return ""


def last_words(paths: Paths, run_id: str) -> str:
    """The last line that a controller of the run logged, and the log's path."""
    log = paths.run(run_id) / _LOG
    lines = log.read_text(errors="replace").strip().splitlines() if log.exists() else []
    return f"{for_this_audience(lines[-1])} (from {log})" if lines else ""


def _has_current_code(paths: Paths, run_id: str) -> bool:
    try:
        code = json.loads((paths.run(run_id) / _CODE).read_text())
        return bool(code["written_at"] == os.stat(code["file"]).st_mtime_ns)
    except OSError:
        return False


def lower_priority(pid: int) -> None:
    """Has a controller and its git give way to other programs, where Linux shares by session.

    Steps, agents and checks have sessions of their own, and keep their share.
    """
    with suppress(OSError):
        Path(f"/proc/{pid}/autogroup").write_text("6")
