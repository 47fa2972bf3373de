"""The `planrun/board` notification: the tasks that chat agents keep, and the user's say on them."""

import asyncio
import logging
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from planrun.errors import PlanrunError
from planrun.lsp.custom_requests import file_at, refusal
from planrun.lsp.ext.state import Json
from planrun.lsp.session import Session
from planrun.service.chat.board import user
from planrun.service.chat.board.user import AgentView, BoardTaskView
from planrun.service.editor import sidebar
from planrun.service.text import one_line

BOARD = "planrun/board"
_CONFIRM = "planrun.confirm"
_POLL_S = 0.5
_log = logging.getLogger(__name__)


class Confirmation(BaseModel):
    uri: str
    task: int
    subject: str | None = None


def register(session: Session) -> None:
    @session.server.command(_CONFIRM)
    async def confirm(*arguments):  # type: ignore[no-untyped-def]
        try:
            session.require_trust()
            wanted = _validated(arguments)
            await asyncio.to_thread(user.confirm, file_at(wanted.uri), wanted.task, wanted.subject)
        except (PlanrunError, OSError) as error:
            raise refusal(error) from None


def _validated(arguments: tuple[Any, ...]) -> Confirmation:
    try:
        [only] = arguments
        return Confirmation.model_validate(only)
    except (ValueError, ValidationError):
        raise PlanrunError(f'{_CONFIRM} takes one object: {{"uri": ..., "task": 1}}.') from None


async def keep_publishing(session: Session) -> None:
    watcher = user.BoardWatcher()
    last: object = None
    while True:
        await asyncio.sleep(_POLL_S)
        if not session.trusted or session.followed is None:
            continue
        checkouts = [repository.checkout.root for repository in session.repositories()]
        try:
            if not watcher.may_have_changed([*session.folders, *checkouts]):
                continue
            roots = watcher.roots
            if (stamps := await asyncio.to_thread(_stamps, roots)) != last:
                last = stamps
                session.server.protocol.notify(BOARD, await asyncio.to_thread(_boards, roots))
        except Exception:
            _log.exception("could not read the task board")


def _stamps(roots: set[Path]) -> dict[Path, object]:
    return {root: user.stamp(root) for root in roots}


def _boards(roots: set[Path]) -> Json:
    boards, problems = [], []
    for root in sorted(roots):
        try:
            boards.append(user.overview(root))
        except (PlanrunError, OSError) as error:
            problems.append(one_line(str(error), 600))
    boards = [view for view in boards if view.agents]
    agents = [_agent(v.root, agent, len(boards) > 1) for v in boards for agent in v.agents]
    return {"agents": agents, "problems": problems}


def _agent(root: Path, agent: AgentView, name_the_project: bool) -> Json:
    summary = sidebar.agent_summary(agent)
    return {
        "key": f"{root.as_uri()} {agent.name}",
        "name": agent.name,
        "summary": f"{summary} · {one_line(root.name)}" if name_the_project else summary,
        "tasks": [_task(root, task) for task in agent.tasks],
    }


def _task(root: Path, task: BoardTaskView) -> Json:
    argument = {"uri": root.as_uri(), "task": task.id, "subject": task.subject}
    confirm = {"title": "Confirm", "command": _CONFIRM, "arguments": [argument]}
    return {
        "id": task.id,
        "title": task.title,
        "state": task.state,
        "facts": sidebar.board_facts(task),
        "needsYou": task.needs_confirmation,
        "plan": (root / task.plan).as_uri() if task.plan else None,
        "actions": [confirm] if task.needs_confirmation else [],
    }
