"""Starts a goal, a team or a revision from the user's sentence."""

import asyncio
from pathlib import Path

from planrun import service
from planrun.lsp.commands import start_questions
from planrun.lsp.session import Session
from planrun.service import RunHandle

VERBS = ("team", "goal", "revise")
_POLL_S = 0.2


async def start_from_sentence(
    session: Session, verb: str, path: Path, text: str, check: str | None, option: str | None
) -> RunHandle:
    flags = {"checks": [check]} if check and verb == "goal" else {}
    options = service.RunOptions(flags=flags, interactive=start_questions.can_ask(session))
    if verb == "revise":
        handle = await asyncio.to_thread(service.start_revision, path, text, options)
    elif verb == "goal":
        handle = await asyncio.to_thread(service.start_goal, path, text, options)
    else:
        runs = option != "plan-only"
        handle = await asyncio.to_thread(service.start_team, path, text, options, then_run=runs)
        session.begin(_open_when_written(session, handle.id, handle.plan))
    start_questions.ask_for(session, handle)
    if verb != "revise":
        session.show(handle.plan)
    return handle


async def _open_when_written(session: Session, run_id: str, plan: Path) -> None:
    """Opens the plan that a team writes. The run's first handle is busy with its questions."""
    handle = await asyncio.to_thread(service.find_run, run_id, plan.parent)
    while (path := service.written_plan(handle)) is None and not handle.ended:
        await asyncio.sleep(_POLL_S)
        await asyncio.to_thread(handle.refresh)
    if path:
        session.show(path)
