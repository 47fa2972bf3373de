"""Builds `planrun/state`, for clients that draw more than LSP can say."""

from dataclasses import replace

from planrun import service
from planrun.lsp.backend import Analysis
from planrun.lsp.convert import Converter
from planrun.lsp.ext import messages
from planrun.lsp.ext.actions import ActionConverter
from planrun.lsp.session import Session
from planrun.plan.markdown.checkboxes import inside
from planrun.plan.model import Box, Edit, Task
from planrun.service import Owners, PlanView, TaskView, one_line, spend, time_left


def plan_state(session: Session, analysis: Analysis, owed_edits: list[Edit]) -> messages.PlanState:
    document, view, run = analysis.document, analysis.view, analysis.view.run
    convert, actions = Converter(session, document), ActionConverter(session, document.uri)
    owed = {(edit.span.line, edit.span.column) for edit in owed_edits}
    owners = Owners(document.plan, document.path, view.handle)
    in_progress = service.steps_in_progress(document.plan)

    def box_state(box: Box) -> messages.BoxState:
        at = convert.range(box.span)
        return messages.BoxState(
            line=at.start.line + 1,
            start=at.start.character,
            end=at.end.character,
            ticked=box.ticked,
            owed=(box.span.line, inside(box).column) in owed,
        )

    def task_state(task: Task, shown: TaskView) -> messages.PlanTask:
        progress = _task_progress(actions, view, shown)
        if task.id in in_progress and shown.key is None and shown.state == "pending":
            progress = replace(progress, label="in progress", in_progress=True)
        return messages.PlanTask(
            **vars(progress),
            line=task.span.line + 1,
            end_line=task.end_line + 1,
            owner=owners.of(task.spec),
            depends_on=list(task.spec.depends_on),
            risk=task.spec.risk,
            boxes=[box_state(box) for box in task.boxes],
        )

    return messages.PlanState(
        uri=document.uri,
        file=document.path.as_uri(),
        version=document.version,
        title=view.title,
        line=document.plan.title_line + 1,
        run=_run_state(view),
        actions=actions.listed(service.plan_actions(view), view.more_actions),
        tasks=[task_state(task, shown) for task, shown in view.tasks],
        fixes=[_task_progress(actions, view, fix) for fix in (run.fixes if run else ())],
        groups=_groups(actions, analysis),
        prompts=[
            messages.PromptState(
                key=prompt.key,
                task=prompt.task,
                message=one_line(prompt.message, 600),
                diff_first=prompt.diff_first,
                actions=actions.listed(prompt.actions),
            )
            for prompt in (session.prompts_to_show(run) if run else ())
        ],
    )


def _task_progress(
    actions: ActionConverter, view: PlanView, task: TaskView
) -> messages.TaskProgress:
    return messages.TaskProgress(
        id=task.id,
        title=task.title,
        kind=task.kind,
        state=task.state,
        verified=task.verified,
        label=task.label,
        detail=task.detail,
        deferred=service.is_deferred(task),
        account=service.account_of(task, view.handle),
        spent_s=task.spent.seconds,
        working_since=task.working_since,
        actions=actions.listed(service.task_actions(task), task.more_actions),
    )


def _run_state(view: PlanView) -> messages.RunProgress | None:
    if not (view.run and view.handle):
        return None
    shown = view.run
    return messages.RunProgress(
        id=shown.id,
        state=shown.state,
        label=shown.label,
        tone=shown.tone,
        accepted=shown.accepted,
        total=shown.total,
        activity=shown.activity,
        landed=shown.landed,
        remarks=service.remarks_of(shown),
        started_at=shown.started_at,
        ended_at=shown.ended_at,
        estimate=time_left(view.handle),
        spent=spend(shown.spent),
    )


def _groups(actions: ActionConverter, analysis: Analysis) -> list[messages.GroupState]:
    runnable = {group.id: (action,) for group, action in analysis.view.groups}
    accepted = {task.id for task, shown in analysis.view.tasks if shown.is_accepted}
    return [
        messages.GroupState(
            id=group.id,
            title=one_line(group.title),
            line=group.span.line + 1,
            tasks=list(group.task_ids),
            accepted=len(accepted.intersection(group.task_ids)),
            actions=actions.listed(runnable.get(group.id, ())),
        )
        for group in service.outermost_groups(analysis.document.plan)
    ]
