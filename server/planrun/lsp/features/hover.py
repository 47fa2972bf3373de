"""A task's evidence, on its first line and wherever its id is used."""

import asyncio
import re

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from planrun.lsp.convert import Converter
from planrun.lsp.document import Document
from planrun.lsp.features.requests import open_plan, refusals, text_can
from planrun.lsp.session import Session
from planrun.plan.ide.references import name_at, names_in
from planrun.plan.model import Span
from planrun.service.evidence import proof
from planrun.service.evidence.hover_text import Paragraph, Styled, describe
from planrun.service.evidence.output_links import Place, places_in
from planrun.service.text import code_span

# No more than is needed, since a terminal editor shows the backslashes.
_MARKUP = re.compile(
    r"[\\`*\[\]<>&~|@$]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+#=]|^\d++[.)]", re.I
)


def register(server: LanguageServer, session: Session) -> None:
    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> types.Hover | None:
        if (document := open_plan(session, params.text_document)) is None:
            return None
        convert = Converter(session, document)
        pointed = _pointed_at(document, params.position.line, convert.column(params.position))
        with refusals():
            paragraphs = pointed and await _paragraphs(session, document, pointed[0])
        if not (pointed and paragraphs):
            return None
        can = text_can(session).hover
        if can and types.MarkupKind.Markdown in (can.content_format or ()):
            kind, write = types.MarkupKind.Markdown, _markdown
        else:
            kind, write = types.MarkupKind.PlainText, _plain
        value = "\n\n".join("".join(map(write, paragraph)) for paragraph in paragraphs)
        contents = types.MarkupContent(kind=kind, value=value)
        return types.Hover(contents=contents, range=convert.range(pointed[1]))


def _pointed_at(document: Document, line: int, column: int) -> tuple[str, Span] | None:
    name = name_at(names_in(document.parsed), line, column)
    if name and not name.defines:
        return name.id, name.span
    return next(((t.id, t.span) for t in document.plan.tasks if t.span.line == line), None)


async def _paragraphs(session: Session, document: Document, task_id: str) -> list[Paragraph]:
    analysis, repository = session.analyse(document), session.repository(document.path)
    for task, view in analysis.view.tasks if analysis else ():
        if task.id != task_id:
            continue
        if repository is None:
            return describe(task, view, proof.Evidence(), ())
        checkout, path, plan = repository.checkout, document.path, document.plan
        recorded = proof.from_journal(repository, path, view)
        found = await asyncio.to_thread(proof.weigh, checkout, path, plan, task, recorded)
        return describe(task, view, found, places_in(view.output, repository))
    return []


def _plain(piece: str | Styled | Place) -> str:
    if isinstance(piece, str):
        return piece
    return piece.name if isinstance(piece, Place) else piece.text


def _markdown(piece: str | Styled | Place) -> str:
    if isinstance(piece, str):
        return _escaped(piece)
    if isinstance(piece, Place):
        return f"[{_escaped(piece.name)}]({piece.path.as_uri()}#L{piece.line})"
    if piece.style == "strong":
        return f"**{_escaped(piece.text)}**"
    if piece.style == "quote":
        return f"> {_escaped(piece.text)}"
    if piece.style == "code":
        return code_span(piece.text)
    fence = "`" * (3 + max(map(len, re.findall("`+", piece.text)), default=0))
    return f"{fence}text\n{piece.text}\n{fence}"


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", text)
