"""Requests for a run's changes and log, for clients that show them without a file."""

import asyncio
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict
from hashlib import sha256
from typing import Any

from pydantic import BaseModel

from planrun.errors import PlanrunError
from planrun.lsp.custom_requests import answer, file_at
from planrun.lsp.session import Session
from planrun.service.editor import plan_view
from planrun.service.plans import lookup
from planrun.service.repository import RunHandle
from planrun.service.runs import diff, send
from planrun.service.runs.log import log_text


class Target(BaseModel):
    uri: str
    task: str | None = None
    run: str | None = None
    key: str | None = None
    """With `run`, from an earlier answer. They go on meaning the same when the plan changes."""
    seen: str | None = None
    """The digest of the log that the client has."""


class Blob(BaseModel):
    uri: str
    blob: str


def register(session: Session) -> None:
    async def about(target: Target, read: Callable[[RunHandle, str | None], Any]) -> Any:
        path = file_at(target.uri)
        file = session.file_at(path)
        plan = file.document.plan if file else None

        def work() -> Any:
            handle, key = lookup.find_run(target.run or str(path), path.parent), target.key
            with closing(handle.repository):
                if target.task:
                    text = plan or plan_view.plan_on_disk(path)
                    handle = plan_view.run_that_did(handle, text, target.task) if text else handle
                    key = send.task_key(handle, target.task, text, look_again=False)
                if key is not None and key not in handle.state.tasks:
                    raise PlanrunError("The run no longer has that task. Open it from the plan.")
                return read(handle, key)

        return await asyncio.to_thread(work)

    async def list_changes(target: Target) -> Any:
        return await about(target, lambda handle, key: asdict(diff.changes_of(handle, key)))

    async def read_blob(wanted: Blob) -> str:
        return await asyncio.to_thread(diff.blob_text, file_at(wanted.uri), wanted.blob)

    async def read_log(target: Target) -> Any:
        def log(handle: RunHandle, key: str | None) -> dict[str, Any]:
            text = log_text(handle, key)
            digest = sha256(text.encode(errors="replace")).hexdigest()
            return {
                "run": handle.id,
                "key": key,
                "text": None if digest == target.seen else text,
                "digest": digest,
                "live": handle.working,
            }

        return await about(target, log)

    answer(session, "planrun/changes", Target, list_changes)
    answer(session, "planrun/blob", Blob, read_blob)
    answer(session, "planrun/log", Target, read_log)
