"""Runs as `$/progress`, and what they need as messages, for clients with no status bar of ours."""

import asyncio
import uuid
from collections.abc import Sequence
from contextlib import suppress

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from planrun.lsp.session import Session
from planrun.service import RunView, one_line


class ProgressReporter:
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
            create = types.WorkDoneProgressCreateParams(token=uuid.uuid4().hex)
            with suppress(JsonRpcException, TimeoutError):
                request = self._session.server.window_work_done_progress_create_async(create)
                await asyncio.wait_for(asyncio.shield(request), 2)
                self._tokens[run.id] = create.token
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
