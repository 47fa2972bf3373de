"""The tools that hand work to a run. Their docstrings are what a model reads."""

import asyncio
from threading import Event
from typing import Annotated

from mcp.types import CallToolResult
from pydantic import Field

from planrun.mcp.checklist import ChecklistFor, Conversation
from planrun.mcp.replies import LOOKS, RUNS, Server, reply
from planrun.service import MAX_WORKERS, Assignment, Delegation, RunControl, RunOutcome

USUAL_WAIT_S = 40
"""Under the minute after which many clients give up on a call."""

Reply = Annotated[CallToolResult, RunOutcome]
Wait = Annotated[
    float, Field(ge=0, le=600, description="Seconds to wait at most. The run goes on after that.")
]
_RUN = "A run's id, or the path of its plan."
Run = Annotated[str, Field(description=_RUN)]
LastRun = Annotated[str | None, Field(description=f"{_RUN} Default: that of your last call.")]
PlanPath = Annotated[
    str | None,
    Field(description="A Markdown plan's path, in the project or not. Default: this chat's."),
]
LogOf = Annotated[
    str | None, Field(description="A task's id, to be given the end of its output too.")
]
Said = Annotated[str | None, Field(description="For `say`: what every later attempt is told.")]

INSTRUCTIONS = (
    "`run_plan` and `team` hand work to other agents, each in a git worktree, and planrun checks "
    "it. A run outlives the call: follow it with `run_status`. Only the user can approve what a "
    "run asks, so tell them when a reply says that it needs them."
)


def register(server: Server, runs: Delegation, checklist: ChecklistFor) -> None:
    async def outcome(run: str | None, wait_s: float, log_of: str | None = None) -> CallToolResult:
        given_up = Event()
        try:
            return reply(await asyncio.to_thread(runs.wait, run, wait_s, given_up, log_of))
        finally:
            # A cancelled call, or a client that has gone, must not leave a thread waiting.
            given_up.set()

    @server.tool(annotations=RUNS)
    async def run_plan(
        plan: PlanPath = None, wait_s: Wait = USUAL_WAIT_S, conversation: Conversation = None
    ) -> Reply:
        """Start or continue a plan's run, from the last commit. Work that passes is merged."""

        def start() -> str:
            return runs.run_plan(plan) if plan else runs.run_checklist(checklist(conversation))

        return await outcome(await asyncio.to_thread(start), wait_s)

    @server.tool(annotations=LOOKS)
    async def run_status(
        run: LastRun = None, wait_s: Wait = USUAL_WAIT_S, log_of: LogOf = None
    ) -> Reply:
        """Wait until a run stops or newly needs the user, and say how each task stands."""
        return await outcome(run or None, wait_s, log_of or None)

    @server.tool(annotations=RUNS)
    async def run_control(run: Run, action: RunControl, text: Said = None) -> Reply:
        """Pause, resume or cancel a run, or give it an instruction. Resuming retries failures."""
        run = await asyncio.to_thread(runs.control, run, action, text or "")
        # Its workers take a moment to stop.
        return await outcome(run, USUAL_WAIT_S if action in ("pause", "cancel") else 0)

    @server.tool(annotations=RUNS)
    async def team(
        tasks: Annotated[list[Assignment], Field(description=f"1 to {MAX_WORKERS} of them.")],
        wait_s: Wait = USUAL_WAIT_S,
    ) -> Reply:
        """Run independent tasks at the same time, and get what each worker made or why it failed.

        They start from the last commit, and none sees another's work, so ask for a review of it
        in a later call. Only a developer or a tester changes files. What a tester finds broken
        goes on to a developer; what a reviewer finds is only reported.
        """
        return await outcome(await asyncio.to_thread(runs.team, tasks), wait_s)
