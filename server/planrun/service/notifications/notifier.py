"""Follows a run until its controller is gone and all its news is sent."""

import time
from pathlib import Path

from planrun.runtime import controller_process
from planrun.runtime.notifications.ledger import Ledger
from planrun.runtime.notifications.notifier_process import CurrentDestinations, try_lock
from planrun.runtime.notifications.outbox import Outbox
from planrun.runtime.runs.repository import RunHandle
from planrun.service.notifications.history import History
from planrun.service.notifications.news import news_of
from planrun.service.notifications.without_secrets import write_notification
from planrun.store.locks import Lock

_POLL_S = 0.2
_GRACE_S = 2
"""A run that passes from one controller to the next has none for a moment."""


def serve(handle: RunHandle, lock: Lock | None) -> None:
    paths = handle.repository.paths
    while lock:
        with lock:
            seen = _follow(handle)
        # A controller may have come just now, and found the lock still taken.
        if not paths.journal.exists() or _look(handle) == seen:
            return
        lock = try_lock(paths, handle.id)


def _look(handle: RunHandle) -> object:
    """Refreshes the handle. Gives a value that changes whenever its news may have."""
    controller = controller_process.last_controller(handle.repository.paths, handle.id)
    handle.refresh()
    return handle.seq, handle.controller_pid, controller


def _follow(handle: RunHandle) -> object:
    """Gives the last `_look` that it has dealt with."""
    paths, history = handle.repository.paths, History()
    settings = CurrentDestinations(Path(handle.state.origin.home))
    outbox = Outbox(Ledger(paths, handle.id))
    seen, since, keys = None, 0.0, list[str]()
    while paths.journal.exists():
        if (now := _look(handle)) != seen:
            history.catch_up(handle)
            seen, since, keys = now, time.monotonic(), list(news_of(handle, history))
        if not handle.interrupted or time.monotonic() - since >= _GRACE_S:
            busy = outbox.advance(
                settings.get(),
                keys,
                lambda key: write_notification(handle, history, key, settings.get()),
            )
            if not busy and handle.controller_pid is None:
                break
        time.sleep(_POLL_S)
    return seen
