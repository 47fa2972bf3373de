"""`planrun.tick`, for a task that has run and whose box is open."""

import asyncio
from pathlib import Path

from planrun import service
from planrun.errors import PlanrunError
from planrun.lsp.document import PlanText
from planrun.lsp.session import Session


async def tick_again(
    session: Session, path: Path, document: PlanText | None, task: str | None
) -> None:
    """The tick goes to the editor if that holds the plan, and else to the file."""
    if task is None:
        raise PlanrunError("Say which task to tick, or put the cursor on it.")
    if document and (buffer := await session.in_worker(session.backend.buffers.get, document.uri)):
        mark = await asyncio.to_thread(service.tick_mark, path, document.plan, task)
        await session.in_worker(buffer.add, mark)
    else:
        await asyncio.to_thread(service.tick_again, path, task)
