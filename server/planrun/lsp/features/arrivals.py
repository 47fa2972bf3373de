"""Has a complete run recorded as landed once somebody has merged it."""

import asyncio
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

from planrun import service
from planrun.errors import PlanrunError


class Arrivals:
    def __init__(self) -> None:
        # A pull moves several refs, and each would have the same merge recorded.
        self._turn = asyncio.Lock()

    async def notice(self, plans: Iterable[Path]) -> None:
        """Not on the worker, since it may wait for a controller."""
        async with self._turn:
            for plan in plans:
                await asyncio.to_thread(_notice, plan)


def _notice(plan: Path) -> None:
    with suppress(PlanrunError):
        if handle := service.unfinished_run(plan):
            with closing(handle.repository):
                service.notice_arrival(handle)
