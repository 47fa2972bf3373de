"""`workspace/executeCommand`. The service blocks, so it is called from threads."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from lsprotocol import types
from pydantic import BaseModel, ValidationError
from pygls.lsp.server import LanguageServer

from planrun.errors import PlanrunError
from planrun.lsp.commands import goal_team, maintenance, start_questions
from planrun.lsp.custom_requests import file_at, refusal
from planrun.lsp.session import OpenFile, Session, path_of
from planrun.service.editor import plan_view
from planrun.service.editor.remedies import remedy_for
from planrun.service.plans import lookup
from planrun.service.repository import RunHandle
from planrun.service.runs import actions, log, send, start
from planrun.service.view_types import Action
from planrun.service.views import report

_log = logging.getLogger(__name__)


class Argument(BaseModel, coerce_numbers_to_str=True):
    uri: str | None = None
    run: str | None = None
    task: str | None = None
    line: int | None = None
    """Stands in for `task`: the task on this line, counted from 1."""
    text: str | None = None
    subject: str | None = None
    option: str | None = None
    check: str | None = None
    """Of a goal."""


def register(server: LanguageServer, session: Session) -> None:
    handler = Commands(session)

    def executor(verb: str) -> Callable[..., Awaitable[Any]]:
        # pygls would coerce an annotated argument, so they are taken as they come.
        async def execute(*arguments):  # type: ignore[no-untyped-def]
            path = None
            try:
                argument = _validated(verb, arguments)
                path = path_of(argument.uri or "") if session.trusted else None
                return await handler.execute(verb, argument)
            except (PlanrunError, OSError) as error:
                remedy = await asyncio.to_thread(remedy_for, error, path) if path else None
                raise refusal(error, remedy) from None
            except Exception:
                _log.exception("planrun.%s failed", verb)
                raise
            finally:
                session.stale = True

        return execute

    for verb in (
        "run",
        "answer",
        "log",
        "diff",
        "report",
        *actions.VERBS,
        *maintenance.VERBS,
        *goal_team.VERBS,
    ):
        server.command(f"planrun.{verb}")(executor(verb))


def _validated(verb: str, arguments: tuple[object, ...]) -> Argument:
    try:
        [only] = arguments
        argument = Argument.model_validate(only)
    except (ValueError, ValidationError):
        argument = Argument()
    if not (argument.uri or argument.run):
        raise PlanrunError(
            f'planrun.{verb} takes one object: {{"uri": ..., "task"?: ..., "text"?: ...}}.'
        )
    return argument


class Commands:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._upkeep = maintenance.Upkeep(session)

    async def execute(self, verb: str, argument: Argument) -> dict[str, str] | None:
        session = self._session
        session.require_trust()
        path = self._path(argument)
        session.repository(path)
        file = session.file_at(path)
        plan = file.document.plan if file else None
        task, text = argument.task or _task_at(file, argument.line), argument.text or ""
        if verb == "run":
            if file and file.buffer:
                file.buffer.require_saved(file.document.plan)
            return await self._run(path, task, argument.option, text)
        if verb in goal_team.VERBS:
            if verb == "revise" and file and file.buffer:
                file.buffer.require_saved(file.document.plan)
            started = await goal_team.start_from_sentence(
                session, verb, path, text, argument.check, argument.option
            )
            return {"run": started.id}
        if verb in maintenance.VERBS:
            self._upkeep.begin(verb, path, text)
            return None
        if verb == "skip" and task and not await asyncio.to_thread(lookup.unfinished_run, path):
            if file and file.buffer:
                file.buffer.add(send.skip_mark(file.document.plan, task, text))
            else:
                await asyncio.to_thread(send.skip, path, task, text)
            return None
        handle = await asyncio.to_thread(self._handle, argument, path)
        if verb == "answer":
            start_questions.attend(session, handle, afresh=True)
        elif verb in ("log", "diff"):
            if plan and task and not argument.run:
                handle = await asyncio.to_thread(plan_view.run_that_did, handle, plan, task)
            session.show(await asyncio.to_thread(log.as_file, handle, verb, task, plan))
        elif verb == "report":
            session.show(await asyncio.to_thread(report.as_file, handle))
        elif verb == "resume":
            options = start.Options(interactive=start_questions.can_ask(session))
            here = argument.option == "here"
            await asyncio.to_thread(start.resume, handle, options, here=here)
            start_questions.attend(self._session, handle)
        else:
            action = Action(verb, "", task, argument.subject, option=argument.option)
            await asyncio.to_thread(actions.carry_out, handle, action, text, plan)
        return {"run": handle.id}

    async def _run(
        self, path: Path, task: str | None, option: str | None, text: str
    ) -> dict[str, str] | None:
        options = start.Options(
            task=task,
            interactive=start_questions.can_ask(self._session),
            in_place=option == "in-place",
            worktree=Path(text.strip()).expanduser() if option == "worktree" else None,
        )
        handle = await asyncio.to_thread(start.run_plan, path, options)
        if handle is None:
            self._session.tell(types.MessageType.Info, "Nothing is left to run.")
            return None
        start_questions.attend(self._session, handle)
        return {"run": handle.id}

    def _path(self, argument: Argument) -> Path:
        if argument.uri:
            return file_at(argument.uri)
        for repository in self._session.repositories():
            for listed in repository.listed():
                if listed.id == argument.run:
                    return listed.plan
        raise PlanrunError(f"There is no run {argument.run} in this workspace.")

    @staticmethod
    def _handle(argument: Argument, path: Path) -> RunHandle:
        return lookup.find_run(argument.run or str(path), path.parent)


def _task_at(file: OpenFile | None, line: int | None) -> str | None:
    if line is None:
        return None
    # Of nested tasks, the innermost starts last.
    for task in reversed(file.document.plan.tasks if file else ()):
        if task.span.line <= line - 1 <= task.end_line:
            return task.id
    raise PlanrunError("The cursor is not on a task. Move it to one.")
