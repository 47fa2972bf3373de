"""Lenses, and inlay hints, which carry the states in editors that have no lenses."""

from typing import Any
from weakref import WeakKeyDictionary

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from planrun.lsp.convert import Converter
from planrun.lsp.features import diagnostics
from planrun.lsp.pygls_workarounds import PlainJson
from planrun.lsp.session import Analysis, OpenFile, Session
from planrun.service.editor.plan_view import PlanView
from planrun.service.text import one_line, spend
from planrun.service.view_types import Action, TaskView

_Command = dict[str, Any]
_Rows = dict[str, tuple[TaskView, list[_Command]]]
"""By task: the commands on its line, and the view that they were made of."""


def register(server: LanguageServer, session: Session) -> None:
    rows = WeakKeyDictionary[OpenFile, _Rows]()

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    def code_lens(params: types.CodeLensParams) -> PlainJson:
        analysis = session.analyse_open(params.text_document.uri)
        if analysis is None:
            return PlainJson()
        # An editor asks once typing has paused, so the diagnostics need wait no longer.
        diagnostics.publish(session, analysis)
        file, convert = session.files[analysis.document.uri], Converter(session, analysis.document)
        rows[file] = _task_rows(convert, analysis.view, rows.get(file, {}))
        lenses = PlainJson()
        for line, commands in _commands_by_line(convert, analysis, rows[file]):
            start = {"line": line, "character": 0}
            at = {"start": start, "end": start}
            lenses += [{"range": at, "command": command} for command in commands]
        return lenses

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


def _task_rows(convert: Converter, view: PlanView, earlier: _Rows) -> _Rows:
    """An edit leaves most tasks with the very same view, and those keep their row."""
    rows = {}
    for _, shown in view.tasks:
        row = earlier.get(shown.id)
        if row is None or row[0] is not shown:
            state = _label(convert, f"{shown.kind} · {shown.label}", shown.attempts > 0, shown.id)
            row = shown, [state, *map(convert.plain_command, shown.actions)]
        rows[shown.id] = row
    return rows


def _commands_by_line(
    convert: Converter, analysis: Analysis, tasks: _Rows
) -> list[tuple[int, list[_Command]]]:
    view, run, command = analysis.view, analysis.view.run, convert.plain_command
    progress = [_label(convert, f"{run.accepted}/{run.total} · {run.label}", True)] if run else []
    return [
        (analysis.document.plan.title_line, [*progress, *map(command, view.actions)]),
        *((group.span.line, [command(action)]) for group, action in view.groups),
        *((task.span.line, tasks[shown.id][1]) for task, shown in view.tasks),
    ]


def _label(convert: Converter, text: str, has_log: bool, task: str | None = None) -> _Command:
    if has_log:
        return convert.plain_command(Action("log", text, task))
    return {"title": text, "command": ""}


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
