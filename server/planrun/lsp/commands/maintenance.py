"""`verify`, `recover` and `cleanup`. They outlast their command, and report in a message."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from planrun import service
from planrun.errors import PlanrunError
from planrun.lsp.session import Session
from planrun.service import Repository, plain

VERBS = ("verify", "recover", "cleanup")


class Maintenance:
    def __init__(self, session: Session) -> None:
        self._session = session

    def begin(self, verb: str, path: Path, text: str) -> None:
        work: dict[str, Callable[[], Awaitable[str | None]]] = {
            "verify": lambda: self._verify(path),
            "recover": lambda: self._recover(path, text),
            "cleanup": lambda: self._cleanup(path),
        }
        self._session.begin(self._report(work[verb]()))

    async def _report(self, work: Awaitable[str | None]) -> None:
        try:
            if outcome := await work:
                self._session.tell(types.MessageType.Info, outcome)
        except (PlanrunError, OSError, JsonRpcException) as error:
            self._session.tell(types.MessageType.Error, str(error))
        self._session.stale = True

    async def _verify(self, path: Path) -> str:
        self._session.tell(types.MessageType.Info, "Checking the ticked tasks on HEAD.")
        return service.tick_check_summary(await asyncio.to_thread(service.check_ticks, path))

    async def _recover(self, path: Path, text: str) -> str | None:
        folder = Path(text.strip()).expanduser()
        if not folder.is_absolute():
            raise PlanrunError("Give the full path of a new folder to recover the run into.")
        handle = await asyncio.to_thread(service.find_run, str(path), path.parent)
        preview = await asyncio.to_thread(service.preview_recovery, handle, folder)
        if not await self._confirms(" ".join(preview.lines()), "Recover"):
            return None
        plan = await asyncio.to_thread(service.recover_run, handle, folder)
        return f"The run is paused in the clone. Open {plan} and resume it."

    async def _cleanup(self, path: Path) -> str | None:
        repository = await asyncio.to_thread(Repository.at, path)
        verdicts = await asyncio.to_thread(service.preview_cleanup, repository)
        old = [f"{v.run} ({v.plan.name})" for v in verdicts if v.kept_because is None]
        if not old:
            return "There is nothing to retire."
        if not await self._confirms(f"Retire {', '.join(old)}? Branches stay.", "Retire"):
            return None
        await asyncio.to_thread(service.clean_up, repository)
        return f"Retired {', '.join(old)}."

    async def _confirms(self, message: str, button: str) -> bool:
        params = types.ShowMessageRequestParams(
            type=types.MessageType.Warning,
            message=plain(message),
            actions=[types.MessageActionItem(title=button)],
        )
        picked = await self._session.server.window_show_message_request_async(params)
        return picked is not None
