"""Keeps a notifier beside a run's controller, while the user's settings ask for one."""

from contextlib import suppress
from pathlib import Path

from planrun.config.layers import load_notify, user_file
from planrun.errors import PlanrunError
from planrun.runtime.notifications.destinations import Destination, destinations_of
from planrun.store.file_stamps import stamp_of
from planrun.store.locks import Lock
from planrun.store.paths import Paths
from planrun.workers.process.detached import start_detached

_MODULE = "planrun.service.notifications"
_MOST_STARTS = 5
"""A notifier stays as long as the controller, so one that must be started again has died."""


def try_lock(paths: Paths, run_id: str) -> Lock | None:
    """Only its holder sends the run's notifications."""
    return Lock.try_take(paths.run(run_id) / "notifier.lock")


class CurrentDestinations:
    """Follows the user's settings. While they cannot be read, the last good ones hold."""

    def __init__(self, home: Path) -> None:
        self._home, self._file = home, user_file()
        self._stamp: object = self
        self._destinations: list[Destination] = []

    def get(self) -> list[Destination]:
        with suppress(PlanrunError, OSError):
            if (stamp := stamp_of(self._file)) != self._stamp:
                self._stamp = stamp
                self._destinations = destinations_of(load_notify(self._home))
        return self._destinations


class NotifierStarter:
    def __init__(self, paths: Paths, run_id: str, home: Path) -> None:
        self._paths, self._id, self._home = paths, run_id, home
        self._destinations = CurrentDestinations(home)
        self._starts = 0

    def ensure(self) -> None:
        """Starts a notifier if one is wanted and missing. It never waits, and never fails."""
        if self._starts == _MOST_STARTS or not self._destinations.get():
            return
        with suppress(OSError):
            if lock := try_lock(self._paths, self._id):
                with lock:
                    self._starts += 1
                    arguments = [str(self._home), self._id, str(lock.descriptor)]
                    log = self._paths.run(self._id) / "notifier.log"
                    start_detached(_MODULE, arguments, log, lock.descriptor)
