"""`$/progress`: of a slow command, and of runs for clients with no status bar of ours."""

import asyncio
import uuid
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from planrun.lsp.session import Session
from planrun.service import RunView, one_line


@asynccontextmanager
async def work_done(session: Session, title: str) -> AsyncIterator[Callable[[str], None]]:
    """Gives a function by which any thread can say what is being done."""
    loop, token = asyncio.get_running_loop(), await _new_token(session)

    def send(value: object) -> None:
        if token:
            session.server.progress(types.ProgressParams(token=token, value=value))

    def say(doing: str) -> None:
        loop.call_soon_threadsafe(send, types.WorkDoneProgressReport(message=one_line(doing)))

    send(types.WorkDoneProgressBegin(title))
    try:
        yield say
    finally:
        send(types.WorkDoneProgressEnd())


async def _new_token(session: Session) -> types.ProgressToken | None:
    if session.window_can.work_done_progress:
        create = types.WorkDoneProgressCreateParams(token=uuid.uuid4().hex)
        with suppress(JsonRpcException, TimeoutError):
            request = session.server.window_work_done_progress_create_async(create)
            await asyncio.wait_for(asyncio.shield(request), 2)
            return create.token
    return None


class ProgressReporter:
    """Also tells what the runs need, in messages."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._tokens: dict[str, types.ProgressToken] = {}
        self._reported: dict[str, str] = {}
        self._told: set[str] = set()

    async def show(self, runs: Sequence[RunView]) -> None:
        if self._session.options.rich_client:
            return
        for run in runs:
            self._tell(run)
            if self._session.window_can.work_done_progress:
                await self._report(run)
        for run_id in self._tokens.keys() - {run.id for run in runs}:
            self._end(run_id, "cancelled")

    def _tell(self, run: RunView) -> None:
        for prompt in self._session.prompts_to_show(run):
            if prompt.key not in self._told:
                self._told.add(prompt.key)
                message = f"{run.title}: {one_line(prompt.message, 600)}"
                self._session.tell(message, types.MessageType.Warning)

    async def _report(self, run: RunView) -> None:
        message = f"{run.accepted}/{run.total} {run.activity or run.label}"
        percent = 100 * run.accepted // max(run.total, 1)
        if run.state != "running":
            if run.id in self._tokens:
                # In Helix this replaces the message about a gate, so it names the gate too.
                why = f": {run.activity}" if run.activity else ""
                self._end(run.id, f"{run.accepted}/{run.total} {run.label}{why}")
        elif run.id not in self._tokens:
            if token := await _new_token(self._session):
                self._tokens[run.id] = token
                begin = types.WorkDoneProgressBegin(run.title, message=message, percentage=percent)
                self._send(run.id, begin)
        elif self._reported.get(run.id) != message:
            self._send(run.id, types.WorkDoneProgressReport(message=message, percentage=percent))
        self._reported[run.id] = message

    def _end(self, run_id: str, message: str) -> None:
        self._send(run_id, types.WorkDoneProgressEnd(message=message))
        del self._tokens[run_id]

    def _send(self, run_id: str, value: object) -> None:
        self._session.server.progress(types.ProgressParams(token=self._tokens[run_id], value=value))
