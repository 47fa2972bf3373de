"""Puts the agent's requests and announcements to the host, and remembers what was refused."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from planrun.workers.acp.fields import at, list_at, one_line
from planrun.workers.acp.timeouts import Timeouts
from planrun.workers.acp.transcript import Transcript
from planrun.workers.acp.types import Decision, Host
from planrun.workers.permissions.rules import ToolRequest

T = TypeVar("T")

CANCELLED = {"outcome": {"outcome": "cancelled"}}
_MOST_PENDING = 32
_MOST_DEVIATIONS = 20


class Approvals:
    """One turn's permission requests and deviations, on their way to the host and back."""

    def __init__(self, host: Host, timeouts: Timeouts, transcript: Transcript) -> None:
        self._host, self._timeouts, self._transcript = host, timeouts, transcript
        self.pending = 0
        self.denied: list[tuple[str, str]] = []
        """What was refused and the instruction that came with it, since the last prompt."""
        self.last_was_denied = False
        self.fruitless_prompts = 0
        """Follow-ups since it was last allowed anything."""
        self._withdrawn: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._deviations: dict[str, asyncio.Task[None]] = {}

    @property
    def has_instruction(self) -> bool:
        return any(instruction for _, instruction in self.denied)

    def announce(self, text: str) -> None:
        if text not in self._deviations and len(self._deviations) < _MOST_DEVIATIONS:
            waiting = self._wait_for(lambda: self._host.deviation(text))
            self._deviations[text] = asyncio.create_task(waiting)

    async def deviations_settled(self) -> None:
        for waiting in list(self._deviations.values()):
            await asyncio.shield(waiting)

    def withdraw(self) -> None:
        """Answers every open request as cancelled, as the protocol demands of one who cancels."""
        if not self._withdrawn.done():
            self._withdrawn.set_result(None)

    async def answer(self, request: ToolRequest, params: Any) -> dict[str, Any]:
        if self.pending >= _MOST_PENDING or self._withdrawn.done():
            return CANCELLED
        what = request.command or request.title
        self._transcript.entry("asks", f"{what}\n{request.diff}")
        self.pending += 1
        deciding = asyncio.create_task(self._decide(request))
        try:
            either: list[asyncio.Future[Any]] = [deciding, self._withdrawn]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        finally:
            self.pending -= 1
            deciding.cancel()
        if self._withdrawn.done() or self._host.stop_wanted():
            return CANCELLED
        decision = deciding.result()
        # Never `allow_always`: the agent would keep it, in Claude's case in the user's checkout.
        if decision.allowed and (chosen := _choose(params, "allow_once")):
            self._transcript.entry("allowed", what)
            self.fruitless_prompts, self.last_was_denied = 0, False
            return chosen
        if decision.allowed:
            self._transcript.note("The agent offered no way to allow this only once.")
        self._transcript.entry("denied", f"{what}\n{decision.instruction}")
        self.denied.append((one_line(what, 300), decision.instruction.strip()))
        self.last_was_denied = True
        return _choose(params, "reject_once") or CANCELLED

    def follow_up(self) -> str:
        """A prompt that explains the denials, since the protocol's refusal carries no words."""
        lines = [f"This was denied: {what}\n{words}".strip() for what, words in self.denied]
        self.denied.clear()
        self.fruitless_prompts += 1
        closing = (
            "Follow any instruction above, do not work around a denial, and go on with the task. "
            "If it cannot be done, say so in your report."
        )
        return "\n\n".join([*lines, closing])

    async def _decide(self, request: ToolRequest) -> Decision:
        # The host must know of a departure before it rules on what follows from it.
        await self.deviations_settled()
        return await self._wait_for(lambda: self._host.permit(request))

    async def _wait_for(self, call: Callable[[], T]) -> T:
        """Runs `call` on a daemon thread: a pool's would be joined at exit, unanswered or not."""
        outcome: Future[T] = Future()

        def work() -> None:
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result(call())
                except Exception as error:
                    outcome.set_exception(error)

        threading.Thread(target=work, daemon=True).start()
        with self._timeouts.held():
            return await asyncio.wrap_future(outcome)


def _choose(params: Any, kind: str) -> dict[str, Any] | None:
    for option in list_at(params, "options"):
        if at(option, "kind") == kind:
            return {"outcome": {"outcome": "selected", "optionId": at(option, "optionId")}}
    return None
