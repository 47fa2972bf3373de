"""Which of a run's notifications each destination has had. Only the notifier writes it."""

import time

import msgspec

from planrun.store.atomic_write import write_atomically
from planrun.store.paths import Paths

_WAITS_S = (2, 20)
"""Before each further try of a send that plainly failed."""


class Entry(msgspec.Struct, frozen=True):
    tries: int
    at: float
    problem: str | None = None
    """Empty if it was sent. None while that is not known, which after a crash is for good."""
    again_at: float | None = None


class Ledger:
    def __init__(self, paths: Paths, run_id: str) -> None:
        self._file = paths.run(run_id) / "notified.json"
        stored = self._file.read_bytes() if self._file.exists() else b"{}"
        self._entries = msgspec.json.decode(stored, type=dict[str, dict[str, Entry]])

    def due_at(self, destination: str, key: str) -> float | None:
        """When it is to be sent. None if never again."""
        entry = self._entries.get(destination, {}).get(key)
        return entry.again_at if entry else 0

    def newest(self, destination: str) -> Entry | None:
        entries = self._entries.get(destination, {}).values()
        ended = (entry for entry in entries if entry.problem is not None)
        return max(ended, key=lambda entry: entry.at, default=None)

    def begin(self, destination: str, key: str) -> None:
        """Call it before sending, so that no crash has a notification sent twice."""
        earlier = self._entries.get(destination, {}).get(key)
        self._put(destination, key, Entry(earlier.tries + 1 if earlier else 1, time.time()))

    def end(self, destination: str, key: str, problem: str, may_repeat: bool) -> None:
        tries, now = self._entries[destination][key].tries, time.time()
        again_at = now + _WAITS_S[tries - 1] if may_repeat and tries <= len(_WAITS_S) else None
        self._put(destination, key, Entry(tries, now, problem, again_at))

    def _put(self, destination: str, key: str, entry: Entry) -> None:
        self._entries.setdefault(destination, {})[key] = entry
        write_atomically(self._file, msgspec.json.encode(self._entries))
