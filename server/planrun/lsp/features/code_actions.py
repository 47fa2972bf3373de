"""Quick fixes, and the lenses' actions for the keyboard and for editors that have no lenses."""

from collections.abc import Sequence

from lsprotocol import types

from planrun.lsp.backend import Analysis
from planrun.lsp.ext.actions import ActionConverter
from planrun.lsp.session import Session
from planrun.plan.model import Diagnostic
from planrun.service import Action


def register(session: Session) -> None:
    @session.server.feature(types.TEXT_DOCUMENT_CODE_ACTION)
    async def code_action(params: types.CodeActionParams) -> list[types.CodeAction]:
        lines = range(params.range.start.line, params.range.end.line + 1)

        def build(analysis: Analysis) -> list[types.CodeAction]:
            convert = ActionConverter(session, analysis.document)
            return _fixes(convert, analysis, lines) + _commands(convert, analysis, lines)

        found = await session.from_analysis(params.text_document.uri, build) or []
        if params.context.only:
            return [action for action in found if action.kind in params.context.only]
        # A light bulb on every line would only repeat the lenses, and hide the marks.
        automatic = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
        only_fixes = automatic and session.options.rich_client
        return [action for action in found if action.kind or not only_fixes]


def _fixes(convert: ActionConverter, analysis: Analysis, lines: range) -> list[types.CodeAction]:
    return [
        types.CodeAction(
            title=fix.title,
            kind=types.CodeActionKind.QuickFix,
            diagnostics=[convert.diagnostic(found, analysis.repository)],
            edit=convert.workspace_edit(fix.edits),
        )
        for found in analysis.diagnostics
        if _meets(lines, found.span.line, found.span.end_line)
        for fix in found.fixes
    ]


def _commands(convert: ActionConverter, analysis: Analysis, lines: range) -> list[types.CodeAction]:
    """Where the run has a diagnostic on a task, the task's actions are its quick fixes."""

    def offer(action: Action, answers: Sequence[Diagnostic] = ()) -> types.CodeAction:
        return types.CodeAction(
            title=action.title,
            kind=types.CodeActionKind.QuickFix if answers else None,
            diagnostics=[convert.diagnostic(each, analysis.repository) for each in answers] or None,
            command=convert.command(action),
        )

    view, offers = analysis.view, []
    here = [found for found in view.diagnostics if found.span.line in lines]
    for task, shown in view.tasks:
        if _meets(lines, task.span.line, task.end_line):
            own = [found for found in here if task.span.line <= found.span.line <= task.end_line]
            actions = (*shown.actions, *shown.more_actions, *shown.log_actions)
            offers += [offer(action, own) for action in actions]
    for group, action in view.groups:
        if _meets(lines, group.span.line, group.end_line):
            offers.append(offer(action))
    log = [Action("log", "Log of the run")] if view.run else []
    of_the_plan = (*view.actions, *view.reading_actions, *view.more_actions, *log)
    return offers + [offer(action) for action in of_the_plan]


def _meets(lines: range, first: int, last: int) -> bool:
    return first < lines.stop and lines.start <= last
