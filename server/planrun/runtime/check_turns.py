"""Lets a controller's checks run side by side, and one effect's run alone when they have to."""

import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from planrun.workers.process.ports import PortWatch

_POLL_S = 0.05
_LEAST_PATIENCE_S = 10


@dataclass
class Turn:
    has_launched: bool = False
    was_crowded: bool = False
    """Whether a command of another turn ran at any time during it."""
    port: int | None = None
    """A fixed port that a command of the run had open while it was crowded."""
    must_give_way: bool = False
    """An older effect has waited long enough, so this turn's command is stopped."""


class CheckTurns:
    """Effects are known by their ids. `give_up` is called during each wait, and may raise."""

    def __init__(self, ports: PortWatch | None = None, *, one_at_a_time: bool = False) -> None:
        self._ports, self.one_at_a_time = ports, one_at_a_time
        self._changed = threading.Condition()
        self._running: dict[int, Turn] = {}
        self._began: dict[int, float] = {}
        """The effects under way that run checks."""
        self._unchecked: set[int] = set()
        self._alone: int | None = None

    def admit(self, effect: int) -> None:
        with self._changed:
            self._began[effect] = time.monotonic()
            self._unchecked.add(effect)

    def forget_all_but(self, under_way: Collection[int]) -> None:
        with self._changed:
            self._began = {each: at for each, at in self._began.items() if each in under_way}
            self._unchecked.intersection_update(under_way)
            self._alone = self._alone if self._alone in under_way else None
            self._changed.notify_all()

    @contextmanager
    def side_by_side(self, effect: int, give_up: Callable[[], None]) -> Iterator[Turn]:
        def is_open() -> bool:
            return self._alone in (None, effect) and not (self.one_at_a_time and self._running)

        with self._changed:
            self._wait_until(is_open, give_up)
            self._running[effect] = turn = Turn()
        try:
            yield turn
        finally:
            with self._changed:
                del self._running[effect]
                self._changed.notify_all()

    def turn_of(self, effect: int) -> Turn:
        """A blank one if the effect is not in a turn, as a worker never is."""
        return self._running.get(effect) or Turn()

    def note_launch(self, effect: int) -> None:
        with self._changed:
            self.turn_of(effect).has_launched = True
            busy = [turn for turn in self._running.values() if turn.has_launched]
            for turn in busy:
                turn.was_crowded |= len(busy) > 1
        self.look_for_a_port(every_s=0)

    def look_for_a_port(self, every_s: float = 0.25) -> None:
        """To be called again and again. It looks only while commands overlap."""
        with self._changed:
            crowded = [turn for turn in self._running.values() if turn.was_crowded]
        if self._ports and not all(turn.port for turn in crowded):
            port = self._ports.fixed_port(every_s=every_s)
            for turn in crowded:
                turn.port = turn.port or port

    def go_alone(self, effect: int, give_up: Callable[[], None]) -> None:
        """Keeps all other turns out until the effect ends.

        Only the oldest effect may, so a bad task never holds up the good ones ahead of it. The
        turns under way get about as long as it has taken itself, in case one of them hangs.
        """
        with self._changed:
            self._wait_until(lambda: all(other >= effect for other in self._began), give_up)
            self._alone, now = effect, time.monotonic()
            until = now + max(_LEAST_PATIENCE_S, 2 * (now - self._began.get(effect, now)))
            self._wait_until(lambda: not self._running or time.monotonic() > until, give_up)
            for turn in self._running.values():
                turn.must_give_way = True
            self._wait_until(lambda: not self._running, give_up)

    def wait_for_older_checks(self, effect: int, give_up: Callable[[], None]) -> None:
        """Until each older effect has called `checks_are_over`, or has ended."""
        with self._changed:
            self._wait_until(lambda: all(other >= effect for other in self._unchecked), give_up)

    def checks_are_over(self, effect: int) -> None:
        with self._changed:
            self._unchecked.discard(effect)
            self._changed.notify_all()

    def _wait_until(self, holds: Callable[[], bool], give_up: Callable[[], None]) -> None:
        give_up()
        while not holds():
            self._changed.wait(_POLL_S)
            give_up()
