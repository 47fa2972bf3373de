"""Answers `planrun/log`. A client asks several times a second, so little is done or sent twice."""

import threading
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import compress, count
from operator import ne

from planrun import service
from planrun.lsp.ext.messages import LogResult, RunTarget
from planrun.service import RunHandle

_MOST_KEPT = 8


@dataclass
class _Followed:
    log: service.Log
    lines: list[str] = field(default_factory=list)
    digest: str = ""
    """Of `lines`, which are those of the last answer."""


class FollowedLogs:
    """The logs that were last asked for. Its methods block, and any thread may call them."""

    def __init__(self) -> None:
        self._logs: dict[tuple[str | None, ...], _Followed] = {}
        self._lock = threading.Lock()

    def again(self, target: RunTarget) -> LogResult | None:
        """None unless `target` names a log that was read lately."""
        with self._lock:
            # Taken out, so that one which cannot be read is begun afresh.
            name = (target.uri, target.run, target.key)
            if target.task or (followed := self._logs.pop(name, None)) is None:
                return None
            followed.log.handle.refresh()
            return self._answer(followed, target)

    def first(self, target: RunTarget, handle: RunHandle, key: str | None) -> LogResult:
        """It opens the run again, since the caller closes the journal of `handle`."""
        own = service.find_run(handle.id, handle.repository.root)
        with self._lock:
            return self._answer(_Followed(service.Log(own, key)), target)

    def _answer(self, followed: _Followed, target: RunTarget) -> LogResult:
        handle, key, lines = followed.log.handle, followed.log.key, followed.log.lines()
        kept = 0
        if target.in_part and target.seen == followed.digest:
            differing = compress(count(), map(ne, lines, followed.lines))
            kept = next(differing, min(len(lines), len(followed.lines)))
        if lines != followed.lines:
            followed.digest = sha256("\n".join(lines).encode(errors="replace")).hexdigest()
            followed.lines = lines
        if replaced := self._logs.pop(name := (target.uri, handle.id, key), None):
            replaced.log.handle.repository.close()
        self._logs[name] = followed
        if len(self._logs) > _MOST_KEPT:
            self._logs.pop(next(iter(self._logs))).log.handle.repository.close()
        digest = followed.digest
        text = None if digest == target.seen else "\n".join([*lines[kept:], ""])
        return LogResult(
            run=handle.id, key=key, text=text, kept_lines=kept, digest=digest, live=handle.working
        )
