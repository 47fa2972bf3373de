"""The run's side of a conversation with an ACP agent."""

import threading
from collections.abc import Callable
from concurrent import futures

from planrun.engine.messages.values import Spend
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.notices import Deviation, PermissionRequest, Spending
from planrun.workers.acp.types import Decision, Turn, TurnResult, Usage
from planrun.workers.agents.profiles import Agent
from planrun.workers.permissions.rules import ToolRequest
from planrun.workers.process.handle import Supervised

_POLL_S = 0.05


class EffectHost:
    """Passes an agent's activity, requests and costs on to the controller."""

    def __init__(
        self, ctx: EffectContext, turn: Turn, advise: Callable[[PermissionRequest], None]
    ) -> None:
        self._ctx, self._turn, self._advise = ctx, turn, advise
        self._told = Usage()
        self._advisors: list[threading.Thread] = []

    def converse(self, process: Supervised, agent: Agent) -> TurnResult:
        """Runs the turn, and returns only once the agent's process has ended."""
        # Imported late: the protocol's types take longer to load than a shell task takes to run.
        from planrun.workers.acp.turn import run_turn

        try:
            return run_turn(process, agent, self._turn, self)
        finally:
            self._ctx.wait_for(process, meanwhile=process.stop)

    def activity(self, text: str) -> None:
        self._ctx.say(text)

    def permit(self, request: ToolRequest) -> Decision:
        turn, advised = self._turn, False
        asking = PermissionRequest(request, turn.cwd, turn.read_only, turn.asks_to_read)
        self._ctx.tell(asking)
        while not futures.wait([asking.decision], _POLL_S).done:
            if self.stop_wanted() or self._ctx.closing:
                return Decision(False)
            if asking.wants_advice.done() and not advised:
                advised, advisor = True, threading.Thread(target=self._advise, args=(asking,))
                advisor.start()
                self._advisors.append(advisor)
        return asking.decision.result()

    def deviation(self, text: str) -> None:
        self._ctx.tell(Deviation(text))

    def usage(self, usage: Usage) -> None:
        tokens = _tokens(usage) - _tokens(self._told)
        usd = (usage.cost_usd or 0) - (self._told.cost_usd or 0)
        if tokens > 0 or usd > 0:
            self._told = usage
            self._ctx.tell(Spending(Spend(tokens=max(tokens, 0) or None, usd=max(usd, 0) or None)))

    def stop_wanted(self) -> bool:
        return self._ctx.wish != "go"

    def close(self) -> None:
        self._ctx.closing = True
        for advisor in self._advisors:
            advisor.join()


def _tokens(usage: Usage) -> int:
    return (usage.input_tokens or 0) + (usage.output_tokens or 0)
