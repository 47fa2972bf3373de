"""Sends to each destination in order, and to all of them side by side."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from planrun.runtime.notifications.destinations import Destination, Result
from planrun.runtime.notifications.ledger import Ledger
from planrun.runtime.notifications.notification import Notification

_MOST_AT_ONCE = 64


class Outbox:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._threads = ThreadPoolExecutor(_MOST_AT_ONCE)
        self._under_way: dict[str, tuple[str, Future[Result]]] = {}

    def advance(
        self,
        destinations: Sequence[Destination],
        keys: Sequence[str],
        write: Callable[[str], Notification],
    ) -> bool:
        """Begins the sends that are due, of the news with these keys. True while any remain."""
        for name, (key, sending) in list(self._under_way.items()):
            if sending.done():
                self._ledger.end(name, key, *sending.result())
                del self._under_way[name]
        remain = False
        for destination in destinations:
            for key in keys:
                if (due_at := self._ledger.due_at(destination.id, key)) is None:
                    continue
                remain = True
                if due_at <= time.time() and destination.id not in self._under_way:
                    notification = write(key)
                    self._ledger.begin(destination.id, key)
                    sending = self._threads.submit(destination.send, notification)
                    self._under_way[destination.id] = key, sending
        return remain or bool(self._under_way)
