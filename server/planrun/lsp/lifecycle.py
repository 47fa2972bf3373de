"""The start and end of the session, and of each document in it."""

import asyncio
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

from lsprotocol import types

from planrun import service
from planrun.errors import PlanrunError
from planrun.lsp.document import EditorText
from planrun.lsp.ext import board, messages
from planrun.lsp.ext.json_rpc import from_json
from planrun.lsp.publisher import Publisher
from planrun.lsp.session import OpenFile, Session, path_of
from planrun.plan.markdown.lines import split_lines


def register(session: Session) -> None:
    publisher = Publisher(session)

    @session.server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        given, options = params.initialization_options, session.options
        given = given if isinstance(given, dict) else {}
        options.trusted = given.get("trusted") is not False
        options.rich_client = given.get("richClient") is True
        options.plan_globs = tuple(map(str, given.get("plans") or ()))
        options.takes_edits = bool(session.workspace_can.apply_edit)

    @session.server.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        session.note_folders()
        session.begin(publisher.serve())
        session.begin(publisher.plan_list.keep_scanning())
        session.begin(board.keep_publishing(session))

    @session.server.feature(types.SHUTDOWN)
    async def shutdown(_: None) -> None:
        await session.shut_down()

    @session.server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def folders_changed(_: types.DidChangeWorkspaceFoldersParams) -> None:
        session.note_folders()

    @session.server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        session.close_file(item.uri)
        if path := path_of(item.uri):
            document = EditorText(item.uri, path, item.text, item.version)
            claimed = session.in_worker(session.backend.claim, document.snapshot)
            session.files[item.uri] = OpenFile(document, claimed)

    @session.server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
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

    @session.server.feature(messages.UNDONE.name)
    def undone(params: Any) -> None:
        undo = from_json(params, messages.UndoneParams)
        if file := session.files.get(undo.uri):
            session.in_worker(session.backend.undone, file.document.snapshot, undo.before)
            session.stale = True

    @session.server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    async def did_save(params: types.DidSaveTextDocumentParams) -> None:
        session.stale = True
        file = session.files.get(params.text_document.uri)
        if file and session.options.trusted:
            # Not in `session.begin`, or a `shutdown` right after the save would cancel it.
            with suppress(PlanrunError):
                if await session.in_worker(session.backend.saved, file.document.snapshot):
                    await asyncio.to_thread(service.plan_was_saved, file.document.path)

    @session.server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        session.close_file(params.text_document.uri)


def _patched(session: Session, text: str, change: types.TextDocumentContentChangePartial) -> str:
    """Whole texts were asked for, but the protocol lets a client send ranges all the same."""
    lines = [*split_lines(text), ""]
    at = session.server.workspace.position_codec.range_from_client_units(lines, change.range)
    start, end = (sum(map(len, lines[: p.line])) + p.character for p in (at.start, at.end))
    return text[:start] + change.text + text[end:]
