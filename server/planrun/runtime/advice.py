"""In the `ai` mode, a read-only agent suggests the answer to a permission request."""

import re
from contextlib import suppress

from planrun.engine.permissions import PATIENCE_S
from planrun.errors import PlanrunError
from planrun.runtime.acp_host import JobHost, converse
from planrun.runtime.casting import agent_for
from planrun.runtime.desk import describe
from planrun.runtime.job import Interrupted, Job, ProcessLost
from planrun.runtime.notices import Advised, Asking
from planrun.store.files import private_folder
from planrun.workers.acp.contract import Decision, Turn
from planrun.workers.agents import Agent
from planrun.workers.permissions import ToolRequest
from planrun.workers.profiles import launch_for
from planrun.workers.prompts import advice_prompt
from planrun.workers.supervised import Command

_VERDICT = re.compile(r"(ALLOW|DENY)\b[:.]?\s*(.*)")


class _AdvisorHost(JobHost):
    """Its tokens count, but it may use no tool, and has nothing to show."""

    asking: Asking

    def activity(self, text: str) -> None:
        return

    def deviation(self, text: str) -> None:
        return

    def permit(self, request: ToolRequest) -> Decision:
        return Decision(False)

    def stop_wanted(self) -> bool:
        return super().stop_wanted() or self._job.closing or self.asking.decision.done()


def advise(job: Job, env: dict[str, str], asking: Asking) -> None:
    """Whatever goes wrong, there is simply no suggestion, and the request is denied in time."""
    with suppress(PlanrunError, OSError, Interrupted, ProcessLost):
        task = job.task
        agent = agent_for(job.settings, "reviewer", None, task.spec if task else None)
        # An empty folder, since the lane has a writer already.
        folder = private_folder(job.folder / f"advice.{asking.id}")
        prompt = advice_prompt(job.run, task, describe(asking.request), asking.request.diff)
        turn = Turn(prompt, folder, read_only=True, timeout_s=PATIENCE_S)
        host = _AdvisorHost(job, turn, lambda _: None)
        host.asking = asking
        message = _ask(job, agent, turn, {**env, "PLANRUN_ROLE": "advisor"}, host)
        if verdict := _VERDICT.fullmatch(message.strip().rpartition("\n")[2].strip("*` ")):
            job.tell(Advised(asking.id, verdict[1] == "ALLOW", verdict[2]))


def _ask(job: Job, agent: Agent, turn: Turn, env: dict[str, str], host: _AdvisorHost) -> str:
    argv, env = launch_for(agent, env, read_only=True)
    if agent.protocol == "acp":
        process = job.launch("advisor", Command(argv, turn.cwd, env, relay=True))
        result = converse(process, agent, turn, host)
        return result.message if result.status == "ended" else ""
    process = job.launch("advisor", Command(argv, turn.cwd, env, turn.timeout_s, input=turn.prompt))
    ended = job.wait_for(process, meanwhile=lambda: process.stop() if host.stop_wanted() else None)
    return process.tail("message", 4000) if ended.ok else ""
