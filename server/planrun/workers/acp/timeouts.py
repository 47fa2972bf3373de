"""A turn's two timeouts, which stand still while a person is being asked."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

Expiry = Literal["timeout", "idle"]


class Timeouts:
    def __init__(self, timeout_s: float | None, idle_timeout_s: float | None) -> None:
        self._timeout_s, self._idle_timeout_s = timeout_s, idle_timeout_s
        self._started_at = self._heard_at = self._held_at = time.monotonic()
        self._holds = 0

    def heard(self) -> None:
        self._heard_at = time.monotonic()

    @contextmanager
    def held(self) -> Iterator[None]:
        if not self._holds:
            self._held_at = time.monotonic()
        self._holds += 1
        try:
            yield
        finally:
            self._holds -= 1
            if not self._holds:
                self.heard()
                self._started_at += self._heard_at - self._held_at

    @property
    def expiry(self) -> Expiry | None:
        now = time.monotonic()
        if self._holds:
            return None
        if self._timeout_s and now - self._started_at > self._timeout_s:
            return "timeout"
        if self._idle_timeout_s and now - self._heard_at > self._idle_timeout_s:
            return "idle"
        return None
