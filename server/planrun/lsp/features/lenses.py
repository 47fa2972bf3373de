"""Lenses, and inlay hints, which carry the states in editors that have no lenses."""

from lsprotocol import types

from planrun.lsp.backend import Analysis
from planrun.lsp.convert import Converter
from planrun.lsp.ext.actions import ActionConverter
from planrun.lsp.features import diagnostics
from planrun.lsp.session import Session
from planrun.service import TaskView, lens_rows, one_line, spend


def register(session: Session) -> None:
    @session.server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    async def code_lens(params: types.CodeLensParams) -> list[types.CodeLens]:
        uri = params.text_document.uri
        file = session.files.get(uri)
        built = await session.from_analysis(
            uri, lambda found: (_lenses(session, found), diagnostics.of_plan(session, found))
        )
        if built is None:
            return []
        lenses, problems = built
        # An editor asks once typing has paused, so the diagnostics need wait no longer.
        if session.files.get(uri) is file:
            diagnostics.publish(session, problems)
        return lenses

    @session.server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
    async def inlay_hint(params: types.InlayHintParams) -> list[types.InlayHint]:
        uri = params.text_document.uri
        lines = range(params.range.start.line, params.range.end.line + 1)
        return await session.from_analysis(uri, lambda found: _hints(session, found, lines)) or []


def _lenses(session: Session, analysis: Analysis) -> list[types.CodeLens]:
    command = ActionConverter(session, analysis.document).command
    return [
        types.CodeLens(
            range=types.Range(types.Position(row.line, 0), types.Position(row.line, 0)),
            command=types.Command(item, "") if isinstance(item, str) else command(item),
        )
        for row in lens_rows(analysis.document.plan, analysis.view)
        for item in row.items
    ]


def _hints(session: Session, analysis: Analysis, lines: range) -> list[types.InlayHint]:
    document, convert = analysis.document, Converter(session, analysis.document)
    can = session.workspace_can.inlay_hint
    word = _lasting_hint if can and can.refresh_support is False else _hint
    not_tasks = [
        types.InlayHint(
            position=convert.position(line, len(document.lines[line].rstrip())),
            label=one_line(box.why),
            padding_left=True,
        )
        for box in document.plan.other_boxes
        if (line := box.span.line) in lines
    ]
    return not_tasks + [
        types.InlayHint(
            position=convert.range(task.span).end,
            label=word(view),
            padding_left=True,
            tooltip=f"{view.detail}\n{spend(view.spent)}".strip() or None,
        )
        for task, view in analysis.view.tasks
        if task.span.line in lines
    ]


def _hint(view: TaskView) -> str:
    return one_line(f"{view.label}: {view.detail}" if view.detail else view.label, 90)


def _lasting_hint(view: TaskView) -> str:
    """For an editor that asks again only after an edit, as Helix does: "running" would linger.

    The states shown here come with an edit. Progress and diagnostics tell of the others.
    """
    return _hint(view) if view.state in ("done", "warning", "skipped") else view.kind
