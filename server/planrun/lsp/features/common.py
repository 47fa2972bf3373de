"""Helpers for the features that answer from a plan's text."""

import asyncio
import re

from lsprotocol import types

from planrun import service
from planrun.lsp.document import EditorText
from planrun.lsp.session import Session

_ICON = re.compile(r"\$(?=\([\w~-]++\))")
_JOURNAL_WAIT_S = 1


async def open_plan(session: Session, target: types.TextDocumentIdentifier) -> EditorText | None:
    """The file's text, or None if it is not a plan and so is left to the editor's other servers."""
    if (file := session.files.get(target.uri)) is None:
        return None
    document, path, globs = file.document, file.document.path, session.options.plan_globs
    # Most plans are known by their skeleton, which is all that the outline needs.
    if service.is_plan_file(path, globs, document.skeleton.outline.recognisable):
        return document
    if service.is_plan(document.parsed.plan, path, globs):
        return document
    # Only the journal can tell now. It may be locked, so this goes by the worker's last reading.
    await asyncio.wait([file.claimed], timeout=_JOURNAL_WAIT_S)
    return document if path in session.backend.plans_by_run else None


def text_can(session: Session) -> types.TextDocumentClientCapabilities:
    can = session.server.client_capabilities.text_document
    return can or types.TextDocumentClientCapabilities()


def label(session: Session, text: str) -> str:
    """VS Code's lists draw `$(name)` as an icon. A zero-width space stops that in all of them."""
    return _ICON.sub("$\u200b", text) if session.options.rich_client else text
