"""Sends `planrun/board`, the tasks that chat agents keep, and lets the user confirm one."""

import asyncio
import logging
from pathlib import Path

from pygls.lsp.server import LanguageServer

from planrun import service
from planrun.errors import PlanrunError
from planrun.lsp.ext import messages
from planrun.lsp.ext.handlers import file_at, refusals
from planrun.lsp.session import Session
from planrun.service import AgentView, BoardTaskView, one_line

_CONFIRM: messages.BoardCommand = "planrun.confirm"
_POLL_S = 0.5
_log = logging.getLogger(__name__)


def register(server: LanguageServer, session: Session) -> None:
    @server.command(_CONFIRM)
    async def confirm(*arguments):  # type: ignore[no-untyped-def]
        with refusals():
            session.require_trust()
            wanted = _validated(arguments)
            await asyncio.to_thread(
                service.confirm_board_task, file_at(wanted.uri), wanted.task, wanted.subject
            )


def _validated(arguments: tuple[object, ...]) -> messages.BoardArgument:
    try:
        [only] = arguments
        return messages.from_json(only, messages.BoardArgument)
    except ValueError:
        raise PlanrunError(f'{_CONFIRM} takes one object: {{"uri": ..., "task": 1}}.') from None


async def keep_publishing(session: Session) -> None:
    watcher = service.BoardWatcher()
    last: object = None
    while True:
        await asyncio.sleep(_POLL_S)
        if not session.options.trusted or session.followed is None:
            continue
        checkouts = await session.in_worker(session.backend.checkouts)
        try:
            if not watcher.may_have_changed([*session.folders, *checkouts]):
                continue
            roots = watcher.roots
            if (stamps := await asyncio.to_thread(_stamps, roots)) != last:
                last = stamps
                messages.BOARD.send(session.server, await asyncio.to_thread(_boards, roots))
        except Exception:
            _log.exception("could not read the task board")


def _stamps(roots: set[Path]) -> dict[Path, object]:
    return {root: service.board_stamp(root) for root in roots}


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
    summary = service.agent_summary(agent)
    return messages.ListedAgent(
        key=f"{root.as_uri()} {agent.name}",
        name=agent.name,
        summary=f"{summary} · {one_line(root.name)}" if name_the_project else summary,
        tasks=[_task(root, task) for task in agent.tasks],
    )


def _task(root: Path, task: BoardTaskView) -> messages.ListedBoardTask:
    argument = messages.BoardArgument(uri=root.as_uri(), task=task.id, subject=task.subject)
    confirm = messages.BoardAction(title="Confirm", command=_CONFIRM, arguments=[argument])
    return messages.ListedBoardTask(
        id=task.id,
        title=task.title,
        state=task.state,
        facts=service.board_facts(task),
        needs_you=task.needs_confirmation,
        plan=(root / task.plan).as_uri() if task.plan else None,
        actions=[confirm] if task.needs_confirmation else [],
    )
