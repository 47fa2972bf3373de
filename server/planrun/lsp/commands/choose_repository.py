"""Asks which of the workspace's repositories a plan from outside all of them is for."""

import asyncio
from pathlib import Path

from planrun import service
from planrun.errors import PlanrunError
from planrun.lsp.session import Session
from planrun.service import one_line

VERBS = ("run", "preview", "verify", "doctor", "revise")
"""Those that need a repository, and no run."""


async def settle_repository(session: Session, plan: Path) -> bool:
    """False if the user was asked, and chose none."""
    try:
        await asyncio.to_thread(service.repository_for, plan, afresh=True)
    except service.WhichRepository as undecided:
        names = {one_line(root.name): root for root in undecided.roots}
        if len(names) < len(undecided.roots):
            names = {service.plain(str(root)): root for root in undecided.roots}
        question = f"Which repository is {one_line(plan.name)} for?"
        if (picked := await session.ask(question, names)) is None:
            return False
        service.choose_repository(plan, names[picked])
        await session.in_worker(session.backend.repository, plan)
    except PlanrunError:
        pass  # The command says what is wrong, in its turn.
    return True
