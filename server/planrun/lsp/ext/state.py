"""The `planrun/state` notification, for clients that draw more than the protocol has."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from planrun.lsp.convert import Converter
from planrun.lsp.session import Analysis, Session
from planrun.plan.markdown.checkboxes import inside
from planrun.plan.model import Box, Task
from planrun.service.editor import sidebar
from planrun.service.editor.plan_view import PlanView
from planrun.service.text import one_line, spend
from planrun.service.view_types import Action, TaskView
from planrun.service.views.estimate import estimate
from planrun.service.views.owners import Owners

STATE = "planrun/state"
_RUN_FIELDS = ("id", "state", "label", "tone", "accepted", "total", "activity", "landed")

Json = dict[str, Any]


def actions_json(
    convert: Converter, main: Iterable[Action], more: Iterable[Action] = ()
) -> list[Json]:
    return [
        {
            "title": action.title,
            "command": f"planrun.{action.verb}",
            "arguments": [convert.argument(action)],
            "input": action.input and asdict(action.input),
            "confirm": sidebar.CONFIRMATIONS.get(action.verb),
            "main": offered is main,
        }
        for offered in (main, more)
        for action in offered
    ]


def plan_state(session: Session, analysis: Analysis) -> Json:
    document, view, run = analysis.document, analysis.view, analysis.view.run
    convert, file = Converter(session, document), session.files.get(document.uri)
    on_their_way = file.buffer.next_edits(document.plan) if file and file.buffer else []
    owed = {(edit.span.line, edit.span.column) for edit in on_their_way}
    owners = Owners(document.plan, document.path, view.handle)
    in_progress = sidebar.steps_in_progress(document.plan)

    def box_state(box: Box) -> Json:
        at = convert.range(box.span)
        ends = {"start": at.start.character, "end": at.end.character}
        is_owed = (box.span.line, inside(box).column) in owed
        return {"line": at.start.line + 1, **ends, "ticked": box.ticked, "owed": is_owed}

    def task_state(task: Task, shown: TaskView) -> Json:
        marked = task.id in in_progress and shown.key is None and shown.state == "pending"
        return {
            **_progress_of(convert, view, shown),
            **({"label": "in progress", "inProgress": True} if marked else {}),
            "line": task.span.line + 1,
            "endLine": task.end_line + 1,
            "owner": owners.of(task.spec),
            "dependsOn": list(task.spec.depends_on),
            "risk": task.spec.risk,
            "boxes": [box_state(box) for box in task.boxes],
        }

    return {
        "uri": document.uri,
        "file": document.path.as_uri(),
        "version": document.version,
        "title": view.title,
        "line": document.plan.title_line + 1,
        "run": _run_state(view),
        "actions": actions_json(convert, sidebar.plan_actions(view), view.more_actions),
        "tasks": [task_state(task, shown) for task, shown in view.tasks],
        "fixes": [_progress_of(convert, view, fix) for fix in (run.fixes if run else ())],
        "groups": _groups(convert, analysis),
        "prompts": [
            {
                "key": prompt.key,
                "task": prompt.task,
                "message": one_line(prompt.message, 600),
                "diffFirst": prompt.diff_first,
                "actions": actions_json(convert, prompt.actions),
            }
            for prompt in (session.unasked(run) if run else ())
        ],
    }


def _progress_of(convert: Converter, view: PlanView, task: TaskView) -> Json:
    return {
        "id": task.id,
        "title": task.title,
        "kind": task.kind,
        "state": task.state,
        "verified": task.verified,
        "label": task.label,
        "detail": task.detail,
        "deferred": sidebar.is_deferred(task),
        "account": sidebar.account_of(task, view.handle),
        "spentS": task.spent.seconds,
        "workingSince": task.working_since,
        "actions": actions_json(convert, sidebar.task_actions(task), task.more_actions),
    }


def _run_state(view: PlanView) -> Json | None:
    if not (view.run and view.handle):
        return None
    run = view.handle.state
    left = None if run.cancelled else estimate(run)
    return {
        **{name: getattr(view.run, name) for name in _RUN_FIELDS},
        "remarks": sidebar.remarks_of(view.run),
        "startedAt": run.started_at,
        "endedAt": run.changed_at if run.completed or view.run.state == "failed" else None,
        "estimate": left and str(left),
        "spent": spend(run.spent),
    }


def _groups(convert: Converter, analysis: Analysis) -> list[Json]:
    runnable = {group.id: (action,) for group, action in analysis.view.groups}
    accepted = {task.id for task, shown in analysis.view.tasks if shown.is_accepted}
    return [
        {
            "id": group.id,
            "title": one_line(group.title),
            "line": group.span.line + 1,
            "tasks": list(group.task_ids),
            "accepted": len(accepted.intersection(group.task_ids)),
            "actions": actions_json(convert, runnable.get(group.id, ())),
        }
        for group in sidebar.outermost_groups(analysis.document.plan)
    ]
