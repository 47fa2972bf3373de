"""Whether a run has a controller, and what the last one said."""

import json
from pathlib import Path

from planrun.store.files import write_atomically
from planrun.store.places import Places
from planrun.workers import processes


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


def last_words(places: Places, run_id: str) -> str:
    log = places.run(run_id) / "controller.log"
    lines = log.read_text(errors="replace").strip().splitlines() if log.exists() else []
    return f"{lines[-1]} (from {log})" if lines else ""


def _record(places: Places, run_id: str) -> Path:
    return places.run(run_id) / "controller.json"
