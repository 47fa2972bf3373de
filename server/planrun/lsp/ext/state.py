"""Builds `planrun/state`, for clients that draw more than LSP can say."""

from planrun import service
from planrun.lsp.backend import Analysis
from planrun.lsp.ext import messages
from planrun.lsp.ext.actions import ActionConverter, lens
from planrun.lsp.session import Session
from planrun.plan.markdown.checkboxes import inside
from planrun.plan.model import Box, Edit, Task
from planrun.service import Owners, PlanView, TaskView, one_line, spend, time_left


def plan_state(session: Session, analysis: Analysis, owed_edits: list[Edit]) -> messages.PlanState:
    document, view, run = analysis.document, analysis.view, analysis.view.run
    convert = ActionConverter(session, document)
    owed = {(edit.span.line, edit.span.column) for edit in owed_edits}
    owners = Owners(document.plan, document.path, view.handle)
    in_progress = service.steps_in_progress(document.plan)

    def box_state(box: Box, is_held: bool) -> messages.BoxState:
        at = convert.range(box.span)
        return messages.BoxState(
            line=at.start.line + 1,
            start=at.start.character,
            end=at.end.character,
            ticked=box.ticked,
            owed=is_held or (box.span.line, inside(box).column) in owed,
        )

    def progress(task: TaskView) -> messages.TaskProgress:
        return messages.TaskProgress.of(
            task,
            deferred=task.deferred,
            account=service.account_of(task, view.handle),
            spent_s=task.spent.seconds,
            actions=convert.actions((*task.actions, *task.log_actions), task.more_actions),
        )

    def task_state(task: Task, shown: TaskView) -> messages.PlanTask:
        held = service.ticks_held(shown, view.handle)
        begun = task.id in in_progress and shown.key is None and shown.state == "pending"
        return messages.PlanTask.of(
            progress(shown),
            label="in progress" if begun else shown.label,
            in_progress=begun,
            line=task.span.line + 1,
            end_line=task.end_line + 1,
            owner=owners.of(task.spec),
            depends_on=list(task.spec.depends_on),
            risk=task.spec.risk,
            boxes=[box_state(box, at in held) for at, box in enumerate(task.boxes)],
        )

    return messages.PlanState(
        uri=document.uri,
        file=document.path.as_uri(),
        version=document.version,
        title=view.title,
        line=document.plan.title_line + 1,
        run=_run_state(view),
        actions=convert.actions(service.plan_actions(view), view.more_actions),
        tasks=[task_state(task, shown) for task, shown in view.tasks],
        fixes=[progress(fix) for fix in (run.fixes if run else ())],
        groups=_groups(convert, analysis),
        prompts=[
            messages.PromptState.of(
                prompt,
                message=one_line(prompt.message, 600),
                actions=convert.actions(prompt.actions),
            )
            for prompt in (session.prompts_to_show(run) if run else ())
        ],
        lenses=[] if document.version is None else _lenses(analysis),
    )


def _lenses(analysis: Analysis) -> list[messages.Lens]:
    rows = service.lens_rows(analysis.document.plan, analysis.view)
    return [lens(row.line + 1, item) for row in rows for item in row.with_detail]


def _run_state(view: PlanView) -> messages.RunProgress | None:
    if not (view.run and view.handle):
        return None
    remarks, spent = list(view.run.notable_remarks), spend(view.run.spent)
    sandbox = view.run.sandbox and messages.SandboxState.of(view.run.sandbox)
    return messages.RunProgress.of(
        view.run, remarks=remarks, estimate=time_left(view.handle), spent=spent, sandbox=sandbox
    )


def _groups(convert: ActionConverter, analysis: Analysis) -> list[messages.GroupState]:
    runnable = {group.id: (action,) for group, action in analysis.view.groups}
    views = {task.id: shown for task, shown in analysis.view.tasks}
    return [
        messages.GroupState(
            id=group.id,
            title=one_line(group.title),
            line=group.span.line + 1,
            tasks=list(group.task_ids),
            accepted=tally.accepted,
            total=tally.total,
            actions=convert.actions(runnable.get(group.id, ())),
        )
        for group in service.outermost_groups(analysis.document.plan)
        for tally in [service.tally_of(views[name] for name in group.task_ids)]
    ]
