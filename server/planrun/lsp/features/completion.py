"""Completion of attributes, their values, and task ids."""

import re

from lsprotocol import types

from planrun.lsp.convert import Converter
from planrun.lsp.session import Session
from planrun.plan.ide.completion import expected_at, may_expect
from planrun.service import Offer, offers

_KINDS = {
    "key": types.CompletionItemKind.Property,
    "value": types.CompletionItemKind.EnumMember,
    "id": types.CompletionItemKind.Reference,
}
_OPTIONS = types.CompletionOptions(trigger_characters=[" ", "[", ","])


def register(session: Session) -> None:
    @session.server.feature(types.TEXT_DOCUMENT_COMPLETION, _OPTIONS)
    async def completion(params: types.CompletionParams) -> list[types.CompletionItem] | None:
        if (file := session.files.get(params.text_document.uri)) is None:
            return None
        document, convert = file.document, Converter(session, file.document)
        line, column = params.position.line, convert.column(params.position)
        before = document.line(line)[:column]
        if not (may_expect(before) and await session.open_plan(params.text_document)):
            return None
        expected = expected_at(document.parsed, line, column)
        # A space also follows every bullet, where a list of attributes would be in the way.
        by_a_key = params.context is not None and params.context.trigger_character is not None
        if expected is None or (by_a_key and expected.what == "key"):
            return None
        space = " " if before[: expected.span.column].endswith((":", ",")) else ""
        typed, can = convert.range(expected.span), session.text_can.completion
        snippets = bool(can and can.completion_item and can.completion_item.snippet_support)
        return [
            types.CompletionItem(
                label=session.label(offer.label),
                kind=_KINDS[expected.what],
                detail=session.label(offer.detail) or None,
                # In the plan's order, where the alphabet would put 10 before 2.
                sort_text=f"{index:05}",
                text_edit=types.TextEdit(range=typed, new_text=space + _text(offer, snippets)),
                insert_text_format=types.InsertTextFormat.Snippet if snippets else None,
            )
            for index, offer in enumerate(offers(document.path, expected))
        ]


def _text(offer: Offer, as_snippet: bool) -> str:
    if not as_snippet:
        return offer.before_cursor
    text = re.sub(r"[$}\\]", r"\\\g<0>", offer.before_cursor)
    return f"{text}$0{offer.after_cursor}" if offer.after_cursor else text
