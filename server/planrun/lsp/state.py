"""The `planrun/state` notification, for clients that draw more than the protocol has."""

from dataclasses import asdict
from typing import Any

from planrun.lsp.convert import Converter
from planrun.lsp.session import Analysis, Session
from planrun.plan.model import Box
from planrun.service.text import one_line
from planrun.service.views import Action

STATE = "planrun/state"
_RUN_FIELDS = ("id", "state", "label", "tone", "accepted", "total", "activity", "landed")


def plan_state(session: Session, analysis: Analysis) -> dict[str, Any]:
    document, view, run = analysis.document, analysis.view, analysis.view.run
    convert, file = Converter(session, document), session.files.get(document.uri)
    on_their_way = file.buffer.next_edits(document.plan) if file and file.buffer else []
    owed = {(edit.span.line, edit.span.column - 1) for edit in on_their_way}

    def actions(offered: tuple[Action, ...]) -> list[dict[str, Any]]:
        return [
            {
                "title": action.title,
                "command": f"planrun.{action.verb}",
                "arguments": [convert.argument(action)],
                "input": action.input and asdict(action.input),
            }
            for action in offered
        ]

    def box_state(box: Box) -> dict[str, Any]:
        at = convert.range(box.span)
        ends = {"start": at.start.character, "end": at.end.character}
        is_owed = (box.span.line, box.span.column) in owed
        return {"line": at.start.line + 1, **ends, "ticked": box.ticked, "owed": is_owed}

    return {
        "uri": document.uri,
        "version": document.version,
        "title": view.title,
        "line": document.plan.title_line + 1,
        "run": run and {name: getattr(run, name) for name in _RUN_FIELDS},
        "actions": actions((*view.actions, *view.more_actions)),
        "tasks": [
            {
                "id": shown.id,
                "title": shown.title,
                "line": task.span.line + 1,
                "endLine": task.end_line + 1,
                "kind": shown.kind,
                "state": shown.state,
                "verified": shown.verified,
                "label": shown.label,
                "detail": shown.detail,
                "boxes": [box_state(box) for box in task.boxes],
                "actions": actions((*shown.actions, *shown.more_actions)),
            }
            for task, shown in view.tasks
        ],
        "prompts": [
            {
                "key": prompt.key,
                "task": prompt.task,
                "message": one_line(prompt.message, 600),
                "actions": actions(prompt.actions),
            }
            for prompt in (session.unasked(run) if run else ())
        ],
    }
