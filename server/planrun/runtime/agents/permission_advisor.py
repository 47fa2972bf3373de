"""In the `ai` mode, a read-only agent suggests the answer to a permission request."""

import re
from contextlib import suppress
from pathlib import Path

from planrun.engine.scheduling.permissions import PATIENCE_S
from planrun.errors import PlanrunError
from planrun.runtime.agents.acp_host import EffectHost
from planrun.runtime.agents.selection import agent_for
from planrun.runtime.effect_context import EffectContext, Interrupted, ProcessLost
from planrun.runtime.notices import Advised, PermissionRequest
from planrun.runtime.sandbox.confine import confined
from planrun.store.atomic_write import private_folder
from planrun.workers.acp.types import Decision, Turn
from planrun.workers.agents.config import Place
from planrun.workers.agents.profiles import Agent, launch_for
from planrun.workers.agents.prompts import advice_prompt
from planrun.workers.permissions.rules import ToolRequest, describe
from planrun.workers.process.handle import Command

_VERDICT = re.compile(r"(ALLOW|DENY)\b[:.]?\s*(.*)")


class _AdvisorHost(EffectHost):
    """The advisor's tokens count, but it may use no tool, and shows no activity."""

    asking: PermissionRequest

    def activity(self, text: str) -> None:
        return

    def deviation(self, text: str) -> None:
        return

    def permit(self, request: ToolRequest) -> Decision:
        return Decision(False)

    def stop_wanted(self) -> bool:
        return super().stop_wanted() or self._ctx.closing or self.asking.decision.done()


def advise(ctx: EffectContext, env: dict[str, str], asking: PermissionRequest) -> None:
    """Asks the reviewer's agent whether to allow a request, and tells the controller.

    Whatever goes wrong, there is simply no suggestion, and the request is denied in time.
    """
    with suppress(PlanrunError, OSError, Interrupted, ProcessLost):
        task = ctx.task
        agent = agent_for(ctx.settings, "reviewer", None, task.spec if task else None)
        # An empty folder, since the lane has a writer already.
        folder = private_folder(ctx.folder / f"advice.{asking.id}")
        what = describe(asking.request, asking.folder)
        prompt = advice_prompt(ctx.run, task, what, asking.request.diff)
        turn = Turn(prompt, folder, read_only=True, timeout_s=PATIENCE_S)
        host = _AdvisorHost(ctx, turn, lambda _: None)
        host.asking = asking
        message = _ask(ctx, agent, turn, {**env, "PLANRUN_ROLE": "advisor"}, host)
        if verdict := _VERDICT.fullmatch(message.strip().rpartition("\n")[2].strip("*` ")):
            ctx.tell(Advised(asking.id, verdict[1] == "ALLOW", verdict[2]))


def _ask(
    ctx: EffectContext, agent: Agent, turn: Turn, env: dict[str, str], host: _AdvisorHost
) -> str:
    argv, env, session, _ = launch_for(
        agent, Place(turn.cwd, Path(ctx.run.origin.home), turn.cwd, env, read_only=True)
    )
    turn = turn._replace(session=session)
    command = confined(ctx, Command(argv, turn.cwd, env), agent, None, read_only=True)
    if agent.protocol == "acp":
        process = ctx.launch("advisor", command._replace(relay=True))
        result = host.converse(process, agent)
        return result.message if result.status == "ended" else ""
    process = ctx.launch("advisor", command._replace(timeout_s=turn.timeout_s, input=turn.prompt))
    ended = ctx.wait_for(process, meanwhile=lambda: process.stop() if host.stop_wanted() else None)
    return process.tail("message", 4000) if ended.ok else ""
