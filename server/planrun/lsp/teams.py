"""Starts the runs that come of a sentence."""

import asyncio
from pathlib import Path

from planrun.lsp import questions
from planrun.lsp.session import Session
from planrun.service import starting, teams
from planrun.service.repository import RunHandle

VERBS = ("team", "goal", "revise")
_POLL_S = 0.2


class Teams:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._waiting: set[asyncio.Task[None]] = set()

    async def start(
        self, verb: str, path: Path, text: str, check: str | None, option: str | None
    ) -> RunHandle:
        flags = {"checks": [check]} if check and verb == "goal" else {}
        options = starting.Options(flags=flags, interactive=questions.can_ask(self._session))
        if verb == "revise":
            handle = await asyncio.to_thread(teams.start_revision, path, text, options)
        elif verb == "goal":
            handle = await asyncio.to_thread(teams.start_goal, path, text, options)
        else:
            runs = option != "plan-only"
            handle = await asyncio.to_thread(teams.start_team, path, text, options, then_run=runs)
            task = asyncio.create_task(self._open_when_written(handle))
            self._waiting.add(task)
            task.add_done_callback(self._waiting.discard)
        questions.attend(self._session, handle)
        if verb != "revise":
            self._session.show(handle.plan)
        return handle

    async def _open_when_written(self, handle: RunHandle) -> None:
        while (path := teams.written_plan(handle)) is None and not handle.state.ended:
            await asyncio.sleep(_POLL_S)
            handle.refresh()
        if path:
            self._session.show(path)
