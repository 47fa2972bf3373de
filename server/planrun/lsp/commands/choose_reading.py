"""`planrun.reading`, which writes that key into an open plan's front matter."""

import asyncio

from lsprotocol import types

from planrun import service
from planrun.errors import PlanrunError
from planrun.lsp.convert import Converter
from planrun.lsp.document import PlanText
from planrun.lsp.session import Session


async def choose_reading(session: Session, document: PlanText | None, name: str | None) -> None:
    by_hand = f"Put `reading: {name}` under `planrun:` in the plan's front matter."
    if document is None or not session.options.takes_edits:
        raise PlanrunError(f"The plan is not open in an editor that takes edits. {by_hand}")
    edit = await asyncio.to_thread(service.reading_edit, document.plan, document.path, name)
    params = types.ApplyWorkspaceEditParams(Converter(session, document).workspace_edit([edit]))
    if not (await session.server.workspace_apply_edit_async(params)).applied:
        raise PlanrunError(f"The editor refused the edit. {by_hand}")
