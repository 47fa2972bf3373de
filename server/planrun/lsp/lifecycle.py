"""The start and end of the session, and of each document in it."""

import asyncio
import time
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from planrun import service
from planrun.errors import PlanrunError
from planrun.lsp.document import EditorText
from planrun.lsp.ext import board
from planrun.lsp.publisher import Publisher
from planrun.lsp.session import OpenFile, Session, path_of
from planrun.plan.markdown.lines import split_lines


def register(server: LanguageServer, session: Session) -> None:
    publisher = Publisher(session)

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        given, options = params.initialization_options, session.options
        given = given if isinstance(given, dict) else {}
        options.trusted = given.get("trusted") is not False
        options.rich_client = given.get("richClient") is True
        options.plan_globs = tuple(map(str, given.get("plans") or ()))
        options.takes_edits = bool(session.workspace_can.apply_edit)

    @server.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        session.note_folders()
        session.begin(publisher.serve())
        session.begin(publisher.plan_list.keep_scanning())
        session.begin(board.keep_publishing(session))

    @server.feature(types.SHUTDOWN)
    async def shutdown(_: None) -> None:
        await session.shut_down()

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def folders_changed(_: types.DidChangeWorkspaceFoldersParams) -> None:
        session.note_folders()

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        session.close_file(item.uri)
        if path := path_of(item.uri):
            document = EditorText(item.uri, path, item.text, item.version)
            claimed = session.post(session.backend.claim, document.snapshot)
            session.files[item.uri] = OpenFile(document, claimed)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: types.DidChangeTextDocumentParams) -> None:
        uri = params.text_document.uri
        if (file := session.files.get(uri)) is None:
            return
        text = file.document.text
        for change in params.content_changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                text = _patched(session, text, change)
            else:
                text = change.text
        file.document = replace(file.document, text=text, version=params.text_document.version)
        file.changed_at = time.monotonic()
        publisher.ticks.text_changed(file)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: types.DidSaveTextDocumentParams) -> None:
        session.stale = True
        file = session.files.get(params.text_document.uri)
        if file and session.options.trusted:
            # Queued now, so that the worker sees the save before any later change.
            noted = session.in_worker(session.backend.saved, file.document.snapshot)
            session.begin(_tell_run(noted, file.document.path))

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        session.close_file(params.text_document.uri)


async def _tell_run(noted: Awaitable[None], path: Path) -> None:
    """Tells a plan's run that the plan was saved."""
    with suppress(PlanrunError):
        await asyncio.shield(noted)
        await asyncio.to_thread(service.plan_was_saved, path)


def _patched(session: Session, text: str, change: types.TextDocumentContentChangePartial) -> str:
    """Whole texts were asked for, but the protocol lets a client send ranges all the same."""
    lines = [*split_lines(text), ""]
    at = session.server.workspace.position_codec.range_from_client_units(lines, change.range)
    start, end = (sum(map(len, lines[: p.line])) + p.character for p in (at.start, at.end))
    return text[:start] + change.text + text[end:]
