"""Sends `planrun/board`, the tasks that chat agents keep, and lets the user confirm one."""

import asyncio
import logging
from pathlib import Path

from planrun import service
from planrun.errors import PlanrunError
from planrun.lsp.ext import messages
from planrun.lsp.ext.refusals import file_at, only_argument, refusals
from planrun.lsp.session import Session
from planrun.service import AgentView, BoardTaskView, one_line

_USAGE = f'{messages.CONFIRM} takes one object: {{"uri": ..., "task": 1}}.'
_POLL_S = 0.5
_log = logging.getLogger(__name__)


def register(session: Session) -> None:
    @session.server.command(messages.CONFIRM)
    async def confirm(*arguments):  # type: ignore[no-untyped-def]
        with refusals():
            session.require_trust()
            if (wanted := only_argument(arguments, messages.BoardArgument)) is None:
                raise PlanrunError(_USAGE)
            root = file_at(wanted.uri)
            await asyncio.to_thread(service.confirm_board_task, root, wanted.task, wanted.subject)


async def keep_publishing(session: Session) -> None:
    watcher = service.BoardWatcher()
    last: object = None
    while True:
        await asyncio.sleep(_POLL_S)
        if not session.options.trusted or session.followed is None:
            continue
        checkouts = await session.in_worker(lambda: list(session.backend.repositories))
        try:
            if not watcher.may_have_changed([*session.folders, *checkouts]):
                continue
            if (boards := await asyncio.to_thread(_boards, watcher.roots)) != last:
                last = boards
                messages.BOARD.send(session.server, boards)
        except Exception:
            _log.exception("could not read the task board")


def _boards(roots: set[Path]) -> messages.BoardParams:
    boards, problems = [], []
    for root in sorted(roots):
        try:
            boards.append(service.board_view(root))
        except (PlanrunError, OSError) as error:
            problems.append(one_line(str(error), 600))
    boards = [view for view in boards if view.agents]
    agents = [_agent(v.root, agent, len(boards) > 1) for v in boards for agent in v.agents]
    return messages.BoardParams(agents=agents, problems=problems)


def _agent(root: Path, agent: AgentView, name_the_project: bool) -> messages.ListedAgent:
    return messages.ListedAgent(
        key=f"{root.as_uri()} {agent.name}",
        name=agent.name,
        summary=f"{agent.summary} · {one_line(root.name)}" if name_the_project else agent.summary,
        tasks=[_task(root, task) for task in agent.tasks],
    )


def _task(root: Path, task: BoardTaskView) -> messages.ListedBoardTask:
    argument = messages.BoardArgument(uri=root.as_uri(), task=task.id, subject=task.subject)
    confirm = messages.BoardAction(title="Confirm", command=messages.CONFIRM, arguments=[argument])
    return messages.ListedBoardTask.of(
        task,
        facts=task.facts,
        needs_you=task.needs_confirmation,
        plan=(root / task.plan).as_uri() if task.plan else None,
        actions=[confirm] if task.needs_confirmation else [],
    )
