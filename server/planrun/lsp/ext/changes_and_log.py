"""Answers the requests for a run's changes and log, for clients that show them without a file."""

import asyncio
from collections.abc import Callable
from contextlib import closing
from hashlib import sha256

from pygls.lsp.server import LanguageServer

from planrun import service
from planrun.errors import PlanrunError
from planrun.lsp.ext import messages
from planrun.lsp.ext.handlers import answer, file_at
from planrun.lsp.ext.messages import Result, RunTarget
from planrun.lsp.session import Session
from planrun.service import RunHandle, log_text


def register(_: LanguageServer, session: Session) -> None:
    async def about(target: RunTarget, read: Callable[[RunHandle, str | None], Result]) -> Result:
        """Calls `read` on a thread, with the run and the task's key that `target` means."""
        path = file_at(target.uri)
        document = session.text_at(path)

        def work() -> Result:
            handle, key = service.find_run(target.run or str(path), path.parent), target.key
            with closing(handle.repository):
                if target.task:
                    plan = document.plan if document else service.plan_on_disk(path)
                    handle = service.run_that_did(handle, plan, target.task) if plan else handle
                    key = service.task_key(handle, target.task, plan, look_again=False)
                if key is not None and not handle.has_task(key):
                    raise PlanrunError("The run no longer has that task. Open it from the plan.")
                return read(handle, key)

        return await asyncio.to_thread(work)

    async def read_blob(params: messages.BlobParams) -> str:
        return await asyncio.to_thread(service.blob_text, file_at(params.uri), params.blob)

    async def read_log(target: RunTarget) -> messages.LogResult:
        return await about(target, lambda handle, key: _log(handle, key, target.seen))

    answer(session, messages.CHANGES, lambda target: about(target, _changes))
    answer(session, messages.BLOB, read_blob)
    answer(session, messages.LOG, read_log)


def _changes(handle: RunHandle, key: str | None) -> messages.ChangesResult:
    def side(found: service.DiffSide | None) -> messages.FileVersion | None:
        return messages.FileVersion(blob=found.blob, text=found.text) if found else None

    changes = service.changes_of(handle, key)
    files = [
        messages.DiffFile(path=file.path, before=side(file.before), after=side(file.after))
        for file in changes.files
    ]
    return messages.ChangesResult(title=changes.title, files=files, subject=changes.subject)


def _log(handle: RunHandle, key: str | None, seen: str | None) -> messages.LogResult:
    text = log_text(handle, key)
    digest = sha256(text.encode(errors="replace")).hexdigest()
    unseen = None if digest == seen else text
    return messages.LogResult(
        run=handle.id, key=key, text=unseen, digest=digest, live=handle.working
    )
