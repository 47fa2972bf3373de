"""The jobs that outlast their command, and then report in a message or a document."""

import asyncio
from collections.abc import Awaitable
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from planrun import service
from planrun.errors import PlanrunError
from planrun.lsp.session import Session
from planrun.service import Repository, plain


async def report(session: Session, job: Awaitable[str | None]) -> None:
    """Waits for one of `JOBS`, and tells the user how it ended."""
    try:
        if outcome := await job:
            session.tell(outcome)
    except (PlanrunError, OSError, JsonRpcException) as error:
        session.tell(str(error), types.MessageType.Error)
    session.stale = True


async def _verify(session: Session, path: Path, _: str) -> str | None:
    session.tell("Checking the ticked tasks on HEAD.")
    return service.tick_check_summary(await asyncio.to_thread(service.check_ticks, path))


async def _recover(session: Session, path: Path, text: str) -> str | None:
    folder = Path(text.strip()).expanduser()
    if not folder.is_absolute():
        raise PlanrunError("Give the full path of a new folder to recover the run into.")
    handle = await asyncio.to_thread(service.run_of, path)
    preview = await asyncio.to_thread(service.preview_recovery, handle, folder)
    if not await session.ask(plain(" ".join(preview.lines())), ["Recover"]):
        return None
    plan = await asyncio.to_thread(service.recover_run, handle, folder)
    to_open = plan if plan.is_relative_to(folder.resolve()) else f"{folder}, then {plan},"
    return f"The run is paused in the clone. Open {to_open} and resume it."


async def _cleanup(session: Session, path: Path, _: str) -> str | None:
    repository = await asyncio.to_thread(
        Repository.at if path.is_dir() else service.repository_for, path
    )
    verdicts = await asyncio.to_thread(service.preview_cleanup, repository)
    old = ", ".join(f"{v.run} ({v.plan.name})" for v in verdicts if v.kept_because is None)
    if not old:
        return "There is nothing to retire."
    if not await session.ask(plain(f"Retire {old}? Branches stay."), ["Retire"]):
        return None
    await asyncio.to_thread(service.clean_up, repository)
    return f"Retired {old}."


async def doctor(session: Session, path: Path, *, run: bool) -> str | None:
    repository = None if path.is_dir() else await asyncio.to_thread(service.find_repository, path)
    folder = repository.root if repository else path if path.is_dir() else path.parent
    if run:
        session.tell("Trying the setup and the checks on HEAD, in a lane.")
    found = await asyncio.to_thread(lambda: list(service.examine_setup(folder, run=run)))
    session.show(await asyncio.to_thread(service.file_to_show, folder, "doctor", found))
    return None


async def _preview(session: Session, path: Path, _: str) -> str | None:
    lines = await asyncio.to_thread(service.dry_run_lines, path, service.RunOptions())
    session.show(await asyncio.to_thread(service.file_to_show, path, "preview", lines))
    return None


JOBS = {"preview": _preview, "verify": _verify, "recover": _recover, "cleanup": _cleanup}
