"""Whether a run has a controller, and what the last one said."""

import json
from pathlib import Path

from planrun.store.atomic_write import write_atomically
from planrun.store.paths import Paths
from planrun.workers.process.identity import identify, is_alive


def announce(paths: Paths, run_id: str, pid: int | None) -> None:
    """Readers go by this record, since probing the lock could keep a controller from taking it."""
    record = _record(paths, run_id)
    if pid is None:
        record.unlink(missing_ok=True)
    else:
        write_atomically(record, json.dumps(identify(pid)).encode())


def controller_pid(paths: Paths, run_id: str) -> int | None:
    try:
        identity = json.loads(_record(paths, run_id).read_text())
    except (OSError, ValueError):
        return None
    return int(identity["pid"]) if is_alive(identity) else None


def last_words(paths: Paths, run_id: str) -> str:
    log = paths.run(run_id) / "controller.log"
    lines = log.read_text(errors="replace").strip().splitlines() if log.exists() else []
    return f"{lines[-1]} (from {log})" if lines else ""


def _record(paths: Paths, run_id: str) -> Path:
    return paths.run(run_id) / "controller.json"
