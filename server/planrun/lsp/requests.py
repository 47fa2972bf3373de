"""What the features that answer questions about a text have in common."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from lsprotocol import types

from planrun.errors import PlanrunError
from planrun.lsp.custom import refusal
from planrun.lsp.document import Document
from planrun.lsp.session import Session

_ICON = re.compile(r"\$(?=\([\w~-]++\))")


def open_plan(session: Session, target: types.TextDocumentIdentifier) -> Document | None:
    """None for a file that is not a plan, which is left to the editor's other servers."""
    file = session.files.get(target.uri)
    return file.document if file and session.is_plan(file.document) else None


def text_can(session: Session) -> types.TextDocumentClientCapabilities:
    can = session.server.client_capabilities.text_document
    return can or types.TextDocumentClientCapabilities()


def label(session: Session, text: str) -> str:
    """VS Code's lists draw `$(name)` as an icon. A zero-width space stops that in all of them."""
    return _ICON.sub("$\u200b", text) if session.rich_client and "$(" in text else text


@contextmanager
def refusals() -> Iterator[None]:
    try:
        yield
    except PlanrunError as error:
        raise refusal(error) from None
