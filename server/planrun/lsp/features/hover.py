"""A task's evidence, on its first line, its boxes and its id. Any other box says why it is none."""

import asyncio
import re
from collections.abc import Callable
from functools import partial

from lsprotocol import types

from planrun import service
from planrun.lsp.backend import Analysis
from planrun.lsp.convert import Converter
from planrun.lsp.document import EditorText
from planrun.lsp.ext.refusals import refusals
from planrun.lsp.session import Session
from planrun.plan.ide.references import name_at, names_in
from planrun.plan.markdown.fences import fenced
from planrun.plan.markdown.inline import as_code
from planrun.plan.model import Span
from planrun.service import Paragraph, SourceLink, Styled, describe_task, links_in

# Escapes no more than it must, since a terminal editor shows the backslashes.
_MARKUP = re.compile(
    r"[\\`*\[\]<>&~|@$]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+#=]|^\d++[.)]", re.I
)


def register(session: Session) -> None:
    @session.server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> types.Hover | None:
        if (document := await session.open_plan(params.text_document)) is None:
            return None
        if (file := session.files.get(document.uri)) is None or file.document is not document:
            return None  # The text has changed since the request.
        convert = Converter(session, document)
        line, others = params.position.line, document.parsed.plan.other_boxes
        paragraphs: list[Paragraph]
        if pointed := _pointed_at(document, line, convert.column(params.position)):
            task_id, span = pointed
            with refusals():
                # The journal is read on the worker. git may take long, so it gets its own thread.
                finish = await session.from_analysis(document.uri, partial(_read_journal, task_id))
                paragraphs = await asyncio.to_thread(finish) if finish else []
        elif other := next((box for box in others if box.span.line == line), None):
            span, paragraphs = other.span, [[service.one_line(other.why)]]
        else:
            return None
        if not paragraphs:
            return None
        can = session.text_can.hover
        if can and types.MarkupKind.Markdown in (can.content_format or ()):
            kind, write = types.MarkupKind.Markdown, _markdown
        else:
            kind, write = types.MarkupKind.PlainText, _plain
        value = "\n\n".join("".join(map(write, paragraph)) for paragraph in paragraphs)
        return types.Hover(types.MarkupContent(kind, value), convert.range(span))


def _pointed_at(document: EditorText, line: int, column: int) -> tuple[str, Span] | None:
    name = name_at(names_in(document.parsed), line, column)
    if name and not name.defines:
        return name.id, name.span
    for task in document.parsed.plan.tasks:
        if task.span.line == line:
            return task.id, task.span
        for span in (box.span for box in task.boxes):
            if span.line == line and span.column <= column <= span.end_column:
                return task.id, span
    return None


def _read_journal(task_id: str, analysis: Analysis) -> Callable[[], list[Paragraph]] | None:
    """Gives the rest of the work, which needs git and no journal."""
    repository, path, plan = analysis.repository, analysis.document.path, analysis.document.plan
    found = next((each for each in analysis.view.tasks if each[0].id == task_id), None)
    if found is None:
        return None
    task, view = found
    if repository is None:
        return lambda: describe_task(task, view, service.TickRecord(), ())
    checkout, links = repository.checkout, links_in(view.output, repository)
    recorded = service.recorded_tick(repository, view)
    return lambda: describe_task(
        task, view, service.weigh_tick(checkout, path, plan, task, recorded), links
    )


def _plain(piece: str | Styled | SourceLink) -> str:
    if isinstance(piece, str):
        return piece
    return piece.name if isinstance(piece, SourceLink) else piece.text


def _markdown(piece: str | Styled | SourceLink) -> str:
    if isinstance(piece, str):
        return _escaped(piece)
    if isinstance(piece, SourceLink):
        return f"[{_escaped(piece.name)}]({piece.path.as_uri()}#L{piece.line})"
    if piece.style == "strong":
        return f"**{_escaped(piece.text)}**"
    if piece.style == "quote":
        return f"> {_escaped(piece.text)}"
    return as_code(piece.text) if piece.style == "code" else fenced(piece.text)


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", text)
