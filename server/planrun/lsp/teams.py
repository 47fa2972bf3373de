"""Commands that start from a sentence, and the report."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from lsprotocol import types
from pydantic import BaseModel, ValidationError
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from planrun.errors import PlanrunError
from planrun.lsp import questions
from planrun.lsp.session import Session, path_of
from planrun.service import report, starting, targets, teams
from planrun.service.repository import RunHandle
from planrun.service.text import plain

_POLL_S = 0.2


class Argument(BaseModel):
    uri: str | None = None
    run: str | None = None
    text: str = ""
    check: str | None = None
    option: str | None = None


def register(server: LanguageServer, session: Session) -> None:
    handler = Teams(session)

    def executor(verb: str) -> Callable[..., Awaitable[Any]]:
        async def execute(*arguments):  # type: ignore[no-untyped-def]
            try:
                [only] = arguments
                return await handler.execute(verb, Argument.model_validate(only))
            except (PlanrunError, OSError, ValueError, ValidationError) as error:
                code = types.LSPErrorCodes.RequestFailed
                raise JsonRpcException(message=plain(str(error)), code=code) from None
            finally:
                session.stale = True

        return execute

    for verb in ("team", "goal", "revise", "report"):
        server.command(f"planrun.{verb}")(executor(verb))


class Teams:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._waiting: set[asyncio.Task[None]] = set()

    async def execute(self, verb: str, argument: Argument) -> dict[str, str]:
        session = self._session
        if not session.trusted:
            raise PlanrunError("This workspace is not trusted, so nothing runs. Trust it first.")
        listed = (run for repository in session.repositories() for run in repository.listed())
        by_id = next((run.plan for run in listed if run.id == argument.run), None)
        path = path_of(argument.uri) if argument.uri else by_id
        if path is None:
            raise PlanrunError(f"planrun.{verb} takes the `uri` of a saved file or a folder.")
        session.repository(path)
        if verb == "report":
            handle = await asyncio.to_thread(
                targets.find_run, argument.run or str(path), path.parent
            )
            self._show(await asyncio.to_thread(report.as_file, handle))
            return {"run": handle.id}
        for file in session.files.values():
            if verb == "revise" and file.document.path == path and file.buffer:
                file.buffer.require_saved(file.document.plan)
        handle = await asyncio.to_thread(self._start, verb, path, argument)
        questions.attend(session, handle)
        if verb != "revise":
            self._show(handle.plan)
        if verb == "team":
            task = asyncio.create_task(self._open_when_written(handle))
            self._waiting.add(task)
            task.add_done_callback(self._waiting.discard)
        return {"run": handle.id}

    def _start(self, verb: str, path: Path, argument: Argument) -> RunHandle:
        flags = {"checks": [argument.check]} if argument.check and verb == "goal" else {}
        options = starting.Options(flags=flags, interactive=questions.can_ask(self._session))
        if verb == "goal":
            return teams.start_goal(path, argument.text, options)
        if verb == "revise":
            return teams.start_revision(path, argument.text, options)
        return teams.start_team(
            path, argument.text, options, then_run=argument.option != "plan-only"
        )

    async def _open_when_written(self, handle: RunHandle) -> None:
        while (path := teams.written_plan(handle)) is None and not handle.state.ended:
            await asyncio.sleep(_POLL_S)
            handle.refresh()
        if path:
            self._show(path)

    def _show(self, path: Path) -> None:
        can = self._session.window_can.show_document
        if can and can.support:
            params = types.ShowDocumentParams(uri=path.as_uri(), take_focus=True)
            self._session.server.window_show_document(params)
        else:
            self._session.tell(types.MessageType.Info, f"Open {path}")
