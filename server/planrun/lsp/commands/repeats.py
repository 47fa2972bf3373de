"""Makes a second click on a button harmless."""

import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from planrun.lsp.ext.messages import PlanArgument
from planrun.service import Refusal

T = TypeVar("T")
_JUST_DONE_S = 2
_ANSWERS = ("approve", "reject", "reply")
_ANSWERED_S = 60
"""An answer names its subject, so even a late repeat can only be a repeat."""


class Repeats:
    def __init__(self) -> None:
        self._under_way: set[tuple[str, PlanArgument]] = set()
        self._done_until: dict[tuple[str, PlanArgument], float] = {}

    async def once(
        self, verb: str, argument: PlanArgument, work: Callable[[], Awaitable[T | None]]
    ) -> T | None:
        """Does nothing while the same is under way, and keeps quiet if it has just been done."""
        key, now = (verb, argument), time.monotonic()
        if key in self._under_way:
            return None
        self._done_until = {done: until for done, until in self._done_until.items() if until > now}
        is_repeat = key in self._done_until
        self._under_way.add(key)
        try:
            result = await work()
        except Refusal:
            if is_repeat:
                return None
            raise
        finally:
            self._under_way.remove(key)
        if result is not None:
            lasts = _ANSWERED_S if argument.subject and verb in _ANSWERS else _JUST_DONE_S
            self._done_until[key] = time.monotonic() + lasts
        return result
