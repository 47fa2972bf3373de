"""The commands by which a person opens a run's work, or comments on it."""

import asyncio

from planrun import service
from planrun.errors import PlanrunError
from planrun.lsp.commands.target import Target
from planrun.lsp.ext import messages
from planrun.lsp.ext.threads import comparison_in
from planrun.lsp.features.progress import work_done
from planrun.lsp.session import Session
from planrun.service import RunHandle


async def open_work(session: Session, handle: RunHandle, target: Target) -> messages.OpenedFolder:
    async with work_done(session, "Preparing the folder") as say:
        opened = await asyncio.to_thread(service.open_work, handle, target.task, target.plan, say)
    if not session.options.rich_client:
        session.tell("\n".join([f"{opened.title} is open in {opened.path}", *opened.notes]))
    uri, notes = opened.path.as_uri(), list(opened.notes)
    return messages.OpenedFolder(uri=uri, title=opened.title, notes=notes)


def comment(handle: RunHandle, target: Target, argument: messages.PlanArgument) -> None:
    """It blocks."""
    text = argument.text or ""
    if argument.option == "withdraw":
        if not (argument.subject or "").isdecimal():
            raise PlanrunError('Give the number of the comment to withdraw as "subject".')
        service.withdraw_comment(handle, int(argument.subject or 0))
    elif at := argument.spot:
        compared, spot = comparison_in(handle, at.compared), service.Spot(at.path, at.side, at.line)
        service.comment_in_diff(handle, text, compared, spot, at.thread)
    else:
        key = service.task_key(handle, target.task, target.plan) if target.task else None
        root = handle.repository.root
        line = service.line_named(handle, argument.at, root) if argument.at else None
        service.add_comment(handle, text, key, line)
