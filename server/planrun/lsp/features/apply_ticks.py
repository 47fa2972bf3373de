"""Puts a run's marks into an open buffer, one versioned edit at a time."""

import asyncio
import time
from contextlib import suppress

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from planrun.lsp.convert import Converter
from planrun.lsp.document import EditorText
from planrun.lsp.session import OpenFile, Session

_TYPING_PAUSE_S = 0.5
_RETRY_S = 0.25
_ANSWER_S = 10.0


class TickSender:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._sending: dict[str, asyncio.Task[None]] = {}

    def start(self, file: OpenFile) -> None:
        """Sends the edits that a file is owed, unless they are being sent already."""
        uri = file.document.uri

        def finish(_: object) -> None:
            del self._sending[uri]
            self._session.stale = True

        if uri not in self._sending:
            self._sending[uri] = asyncio.create_task(self._send(file))
            self._sending[uri].add_done_callback(finish)

    def text_changed(self, file: OpenFile) -> None:
        """Shows the worker every version while an edit is on its way.

        A tick that the user takes out at once then still counts as made, and is not sent again.
        """
        if file.document.uri in self._sending:
            self._session.in_worker(self._session.backend.next_edits, file.document.snapshot)

    async def _send(self, file: OpenFile) -> None:
        session, refusals = self._session, 0
        while self._is_at(file, file.document):
            # Only our own extension checks the version and edits in one step. Elsewhere a keystroke
            # can slip between the two, so the edit waits for a pause.
            pause_s = _TYPING_PAUSE_S - (time.monotonic() - file.changed_at)
            if pause_s > 0 and not session.options.rich_client:
                await asyncio.sleep(pause_s)
                continue
            document = file.document
            edits = await session.in_worker(session.backend.next_edits, document.snapshot)
            if not edits:
                return
            if not self._is_at(file, document):
                continue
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

    async def _until_changed(self, file: OpenFile, document: EditorText, patience_s: float) -> None:
        """Some editors say "applied" of a stale edit that they dropped. The next text tells."""
        gives_up_at = time.monotonic() + patience_s
        while self._is_at(file, document):
            if time.monotonic() > gives_up_at:
                return
            await asyncio.sleep(0.01)

    def _is_at(self, file: OpenFile, document: EditorText) -> bool:
        """Whether the file is still open, and still has this text."""
        return file.document is document and self._session.files.get(document.uri) is file
