"""Lets a controller's checks run side by side, and one of them alone when it has to."""

import threading
import time
from collections.abc import Callable, Collection, Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass

from planrun.workers.process.ports import fixed_ports

_POLL_S = 0.05
_LOOK_EVERY_S = 0.25


@dataclass
class Turn:
    was_crowded: bool = False
    """Whether another effect's command ran at any time during it."""


class CheckTurns:
    """Effects are known by their ids. `give_up` is called during each wait, and may raise."""

    def __init__(self, *, one_at_a_time: bool = False, old_ports: Set[int] = frozenset()) -> None:
        """`old_ports` were open before any check began."""
        self.one_at_a_time = one_at_a_time
        self._changed = threading.Condition()
        self._running: dict[int, Turn] = {}
        self._alone: int | None = None
        self._want_to_be_alone: set[int] = set()
        self._unchecked: set[int] = set()
        self._old_ports, self._looked_at = old_ports, 0.0
        self.beside_a_server: set[int] = set()
        """The effects whose checks may have passed by talking to another check's server."""

    def look_for_servers(self) -> None:
        """To be called again and again. It looks only while checks overlap."""
        if time.monotonic() - self._looked_at > _LOOK_EVERY_S:
            self._look()

    def _look(self) -> None:
        with self._changed:
            crowded = [effect for effect, turn in self._running.items() if turn.was_crowded]
        if not self.beside_a_server.issuperset(crowded):
            ports, self._looked_at = fixed_ports(), time.monotonic()
            self.beside_a_server.update(crowded if ports is None or ports - self._old_ports else ())

    @contextmanager
    def side_by_side(self, effect: int, give_up: Callable[[], None]) -> Iterator[Turn]:
        def is_open() -> bool:
            is_full = self._want_to_be_alone or (self.one_at_a_time and self._running)
            return self._alone == effect or (self._alone is None and not is_full)

        with self._changed:
            self._wait_until(is_open, give_up)
            self._running[effect] = turn = Turn()
            for each in self._running.values():
                each.was_crowded |= len(self._running) > 1
        try:
            self._look()
            yield turn
        finally:
            with self._changed:
                del self._running[effect]
                self._changed.notify_all()

    def go_alone(self, effect: int, give_up: Callable[[], None]) -> None:
        """Until `rejoin`, or the effect's end. The oldest is first: others may have its fault."""

        def is_its_turn() -> bool:
            is_idle = self._alone is None and not self._running
            return self._alone == effect or (is_idle and effect == min(self._want_to_be_alone))

        with self._changed:
            self._want_to_be_alone.add(effect)
            try:
                self._wait_until(is_its_turn, give_up)
                self._alone = effect
            finally:
                self._want_to_be_alone.remove(effect)
                self._changed.notify_all()

    def rejoin(self, effect: int) -> None:
        with self._changed:
            if self._alone == effect:
                self._alone = None
                self._changed.notify_all()

    def expect_checks_of(self, effect: int) -> None:
        with self._changed:
            self._unchecked.add(effect)

    def wait_for_those_ahead(self, effect: int, give_up: Callable[[], None]) -> None:
        """Until the older effects have said that their checks are over, or have ended."""
        self.rejoin(effect)
        with self._changed:
            self._wait_until(lambda: all(other >= effect for other in self._unchecked), give_up)

    def checks_are_over(self, effect: int) -> None:
        with self._changed:
            self._unchecked.discard(effect)
            self._changed.notify_all()

    def forget_all_but(self, under_way: Collection[int]) -> None:
        with self._changed:
            self._unchecked.intersection_update(under_way)
            self._alone = self._alone if self._alone in under_way else None
            self._changed.notify_all()

    def _wait_until(self, holds: Callable[[], bool], give_up: Callable[[], None]) -> None:
        give_up()
        while not holds():
            self._changed.wait(_POLL_S)
            give_up()
