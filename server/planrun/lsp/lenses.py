"""Lenses, and inlay hints, which carry the states in editors that have no lenses."""

from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from planrun.lsp.convert import Converter
from planrun.lsp.protocol import PlainJson
from planrun.lsp.session import Analysis, Session
from planrun.service.text import one_line, spend
from planrun.service.views import Action, TaskView


def register(server: LanguageServer, session: Session) -> None:
    drawn_versions: dict[str, int | None] = {}

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    def code_lens(params: types.CodeLensParams) -> PlainJson:
        analysis = session.analyse_open(params.text_document.uri)
        if analysis is None:
            return PlainJson()
        document = analysis.document
        convert = Converter(session, document)
        if drawn_versions.get(document.uri) != document.version:
            # An editor asks once typing has paused, so the diagnostics need wait no longer.
            drawn_versions[document.uri] = document.version
            server.text_document_publish_diagnostics(convert.published(analysis.diagnostics))
        return PlainJson(
            {"range": _start_of(line), "command": command}
            for line, commands in _commands_by_line(convert, analysis)
            for command in commands
        )

    @server.feature(types.TEXT_DOCUMENT_INLAY_HINT)
    def inlay_hint(params: types.InlayHintParams) -> list[types.InlayHint]:
        analysis = session.analyse_open(params.text_document.uri)
        if analysis is None:
            return []
        convert = Converter(session, analysis.document)
        lines = range(params.range.start.line, params.range.end.line + 1)
        can = session.workspace_can.inlay_hint
        word = _lasting_hint if can and can.refresh_support is False else _hint
        not_tasks = [
            types.InlayHint(
                position=convert.position(line, len(analysis.document.lines[line].rstrip())),
                label=one_line(box.why),
                padding_left=True,
            )
            for box in analysis.document.plan.other_boxes
            if (line := box.span.line) in lines
        ]
        return not_tasks + [
            types.InlayHint(
                position=convert.range(task.span).end,
                label=label,
                padding_left=True,
                tooltip=f"{view.detail}\n{spend(view.spent)}".strip() or None,
            )
            for task, view in analysis.view.tasks
            if task.span.line in lines
            if (label := word(view, session.rich_client))
        ]


def _commands_by_line(
    convert: Converter, analysis: Analysis
) -> list[tuple[int, list[dict[str, Any]]]]:
    def label(text: str, has_log: bool, task: str | None = None) -> dict[str, Any]:
        return command(Action("log", text, task)) if has_log else {"title": text, "command": ""}

    view, run, command = analysis.view, analysis.view.run, convert.plain_command
    progress = [label(f"{run.accepted}/{run.total} · {run.label}", True)] if run else []
    rows = [(analysis.document.plan.title_line, [*progress, *map(command, view.actions)])]
    rows += [(group.span.line, [command(action)]) for group, action in view.groups]
    for task, shown in view.tasks:
        state = label(f"{shown.kind} · {shown.label}", shown.attempts > 0, shown.id)
        rows.append((task.span.line, [state, *map(command, shown.actions)]))
    return rows


def _hint(view: TaskView, has_lenses: bool) -> str:
    """Where a lens shows the state, the hint adds only what goes with it."""
    if has_lenses:
        return one_line(view.detail, 70) if view.state != "waiting" else ""
    return one_line(f"{view.label}: {view.detail}" if view.detail else view.label, 90)


def _lasting_hint(view: TaskView, has_lenses: bool) -> str:
    """For an editor that asks again only after an edit, as Helix does: "running" would linger.

    These states come with an edit. Progress and diagnostics tell of the others.
    """
    return _hint(view, has_lenses) if view.state in ("done", "warning", "skipped") else view.kind


def _start_of(line: int) -> dict[str, Any]:
    start = {"line": line, "character": 0}
    return {"start": start, "end": start}
