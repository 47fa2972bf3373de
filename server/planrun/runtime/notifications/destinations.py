"""Where notifications go: the user's command, and each of their Apprise URLs."""

import json
import os
import shutil
import sys
from abc import ABC, abstractmethod
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from planrun.config.settings import NotifySettings
from planrun.runtime.notifications import through_apprise
from planrun.runtime.notifications.notification import Notification
from planrun.runtime.notifications.through_apprise import Exit
from planrun.workers.process.time_limit import Ending, run_limited

LIMIT_S = 30


class Result(NamedTuple):
    problem: str = ""
    """Empty if it was sent. It quotes nothing of the destination."""
    may_repeat: bool = False
    """It plainly failed, so that another try would not send it twice."""


_TIMED_OUT = Result("It timed out, so the message may or may not have arrived.")
_OF_APPRISE: dict[Ending, Result] = {
    Exit.SENT: Result(),
    Exit.FAILED: Result("The service refused the message, or could not be reached.", True),
    Exit.TIMED_OUT: _TIMED_OUT,
    Exit.FAILED_FOR_SOME: Result("At least one of its recipients could not be reached."),
    Exit.NOT_UNDERSTOOD: Result(
        "Apprise does not understand it, or lacks a package that this service needs."
    ),
    Exit.NOT_INSTALLED: Result(
        "Apprise is not installed. Install planrun with its `notify` extra."
    ),
}


class Destination(ABC):
    def __init__(self, name: str, address: str) -> None:
        self.name = name
        """Safe to show."""
        self.id = sha256(address.encode()).hexdigest()[:16]
        """Safe to store, and the same however the settings are ordered."""
        self.address = address

    @abstractmethod
    def send(self, notification: Notification) -> Result:
        """Takes `LIMIT_S` at most."""

    @abstractmethod
    def obstacle(self) -> str:
        """Why a send cannot work, as far as that shows without one. Empty if nothing."""


class _Command(Destination):
    """It starts in the home folder, so that a relative path never runs a repository's file."""

    def __init__(self, argv: list[str]) -> None:
        super().__init__("`notify.command`", json.dumps(argv))
        program = os.path.expanduser(argv[0])
        self._argv = [str(Path.home() / program) if "/" in program else program, *argv[1:]]

    def send(self, notification: Notification) -> Result:
        ending = run_limited(self._argv, notification.as_json(), Path.home(), LIMIT_S)
        if isinstance(ending, int) and ending >= 0:
            return Result(f"It exited {ending}.", True) if ending else Result()
        return _cut_short(ending)

    def obstacle(self) -> str:
        if shutil.which(self._argv[0]):
            return ""
        return "Its program was not found. The list's first entry must be the program alone."


class _Url(Destination):
    def send(self, notification: Notification) -> Result:
        orders = [self.address, notification.event, notification.title, notification.body]
        argv = [sys.executable, "-P", "-m", through_apprise.__name__]
        ending = run_limited(argv, json.dumps(orders), Path("/"), LIMIT_S)
        return _OF_APPRISE.get(ending) or _cut_short(ending)

    def obstacle(self) -> str:
        return (
            _OF_APPRISE[found].problem if (found := through_apprise.obstacle(self.address)) else ""
        )


def _cut_short(ending: Ending) -> Result:
    if ending == "not-started":
        return Result("It could not be started.", True)
    if ending == "timeout":
        return _TIMED_OUT
    return Result("It crashed or was killed, so the message may or may not have arrived.")


def destinations_of(settings: NotifySettings) -> list[Destination]:
    urls = enumerate(dict.fromkeys(settings.urls), 1)
    found: list[Destination] = [_Url(f"URL {n} of `notify.urls`", url) for n, url in urls]
    return [*found, _Command(settings.command)] if settings.command else found
