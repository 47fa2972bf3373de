"""What the features that answer questions about a text have in common."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from lsprotocol import types

from planrun.errors import PlanrunError
from planrun.lsp.custom_requests import refusal
from planrun.lsp.document import Document
from planrun.lsp.session import Session
from planrun.service.plans.lint import is_plan_file

_ICON = re.compile(r"\$(?=\([\w~-]++\))")


def open_plan(session: Session, target: types.TextDocumentIdentifier) -> Document | None:
    """None for a file that is not a plan, which is left to the editor's other servers."""
    if (file := session.files.get(target.uri)) is None:
        return None
    document = file.document
    # Most plans are known by half a parse, which is all that the outline needs.
    recognisable = document.skeleton.outline.recognisable
    evident = is_plan_file(document.path, session.plan_globs, recognisable)
    return document if evident or session.is_plan(document) else None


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
