"""Puts a run's marks into an open buffer, one versioned edit at a time."""

import asyncio
import time
from contextlib import suppress

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from planrun.lsp.convert import Converter
from planrun.lsp.document import Document
from planrun.lsp.session import OpenFile, Session

_TYPING_PAUSE_S = 0.5
_RETRY_S = 0.25
_ANSWER_S = 10.0


class Ticker:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._sending: dict[str, asyncio.Task[None]] = {}

    def offer(self, file: OpenFile) -> None:
        """Called for every change of the text or of a run, so no confirmation is missed."""
        uri = file.document.uri
        if file.buffer and file.buffer.next_edits(file.document.plan) and uri not in self._sending:
            self._sending[uri] = asyncio.create_task(self._send(file))
            self._sending[uri].add_done_callback(lambda _: self._sending.pop(uri))

    async def _send(self, file: OpenFile) -> None:
        session, refusals = self._session, 0
        while file.buffer and session.files.get(file.document.uri) is file:
            # Only our own extension checks the version and edits in one step. Elsewhere a keystroke
            # can slip between the two, so the edit waits for a pause.
            pause_s = _TYPING_PAUSE_S - (time.monotonic() - file.changed_at)
            if pause_s > 0 and not session.rich_client:
                await asyncio.sleep(pause_s)
                continue
            document = file.document
            edits = file.buffer.next_edits(document.plan)
            if not edits:
                session.stale = True
                return
            applied = await self._apply(Converter(session, document).workspace_edit(edits))
            refusals = 0 if applied or file.document is not document else refusals + 1
            patience_s = float("inf") if applied else min(_RETRY_S * 2**refusals, 30)
            await self._until_changed(file, document, patience_s)

    async def _apply(self, edit: types.WorkspaceEdit) -> bool:
        params = types.ApplyWorkspaceEditParams(edit=edit, label="planrun")
        with suppress(JsonRpcException, TimeoutError):
            request = self._session.server.workspace_apply_edit_async(params)
            return (await asyncio.wait_for(asyncio.shield(request), _ANSWER_S)).applied
        return False

    async def _until_changed(self, file: OpenFile, document: Document, patience_s: float) -> None:
        """Some editors say "applied" of a stale edit that they dropped. The next text tells."""
        gives_up_at = time.monotonic() + patience_s
        while file.document is document and self._session.files.get(document.uri) is file:
            if time.monotonic() > gives_up_at:
                return
            await asyncio.sleep(0.01)
