"""Answers the client's `planrun/*` requests: a run's changes, threads and log, and agents."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import closing
from dataclasses import fields, replace
from functools import partial
from typing import Any

from pygls.exceptions import JsonRpcInvalidParams

from planrun import service
from planrun.errors import PlanrunError
from planrun.lsp.ext import messages
from planrun.lsp.ext.json_rpc import ClientRequest, Params, Result, from_json, to_json
from planrun.lsp.ext.log import FollowedLogs
from planrun.lsp.ext.messages import FileVersion, RunTarget
from planrun.lsp.ext.refusals import file_at, refusals
from planrun.lsp.ext.threads import threads_result
from planrun.lsp.session import Session
from planrun.service import RunHandle


def register(session: Session) -> None:
    answer(session, messages.CHANGES, _changes)
    answer(session, messages.THREADS, _threads)
    answer(session, messages.BLOB, _blob)
    answer(session, messages.LOG, partial(_log, FollowedLogs()))
    answer(session, messages.AGENTS, _agents)
    answer(session, messages.CHOOSE_AGENT, _choose_agent)


def answer(
    session: Session,
    request: ClientRequest[Params, Result],
    handler: Callable[[Session, Params], Awaitable[Result]],
) -> None:
    """Registers the handler of a request that only a trusted workspace may make."""
    params_type, result_type = request.types

    # Not `object`: pygls passes the server to any first parameter whose type could hold it.
    @session.server.feature(request.name)
    async def handle(params: Any) -> object:
        try:
            valid = from_json(params, params_type)
        except ValueError:
            keys = ", ".join(field.name for field in fields(params_type))
            raise JsonRpcInvalidParams(f"{request.name} takes an object with: {keys}.") from None
        with refusals():
            session.require_trust()
            return to_json(await handler(session, valid), result_type)


async def _changes(session: Session, target: RunTarget) -> messages.ChangesResult:
    def read(run: RunHandle, key: str | None) -> tuple[str, service.RunDiff]:
        if target.subject:
            return run.id, service.changes_to_approve(run, target.subject)
        return run.id, service.changes_of(run, key)

    # The subject says it all, and the reviewer's request has no task.
    run_id, changes = await _read_run(
        session, replace(target, task=None) if target.subject else target, read
    )
    files = []
    for file in changes.files:
        before, after = (side and FileVersion.of(side) for side in (file.before, file.after))
        files.append(messages.DiffFile.of(file, before=before, after=after))
    compared = changes.compared and messages.Compared.of(changes.compared, run=run_id)
    return messages.ChangesResult.of(changes, files=files, compared=compared)


async def _threads(session: Session, params: messages.ThreadsParams) -> messages.ThreadsResult:
    target = RunTarget(uri=params.uri, run=params.compared.run)
    return await _read_run(session, target, lambda run, _: threads_result(run, params))


async def _blob(_: Session, params: messages.BlobParams) -> str:
    return await asyncio.to_thread(service.blob_text, file_at(params.uri), params.blob)


async def _log(logs: FollowedLogs, session: Session, target: RunTarget) -> messages.LogResult:
    known = await asyncio.to_thread(logs.again, target)
    return known or await _read_run(session, target, partial(logs.first, target))


async def _read_run(
    session: Session, target: RunTarget, read: Callable[[RunHandle, str | None], Result]
) -> Result:
    """Calls `read` on a thread, with the run and the task's key that `target` means."""
    path = file_at(target.uri)
    document = session.text_at(path)

    def work() -> Result:
        handle, key = service.run_of(path, target.run), target.key
        with closing(handle.repository):
            if target.task:
                plan = document.plan if document else service.plan_on_disk(path)
                plan = plan and service.as_run_by(handle, plan)
                handle = service.run_that_did(handle, plan, target.task) if plan else handle
                key = service.task_key(handle, target.task, plan, look_again=False)
            if key is not None and not handle.has_task(key):
                raise PlanrunError("The run no longer has that task. Open it from the plan.")
            return read(handle, key)

    return await asyncio.to_thread(work)


async def _agents(_: Session, params: messages.AgentsParams) -> list[messages.AgentOption]:
    offers = await asyncio.to_thread(service.agent_offers, file_at(params.uri))
    return [messages.AgentOption.of(offer) for offer in offers]


async def _choose_agent(
    session: Session, params: messages.ChooseAgentParams
) -> messages.ChooseAgentResult:
    file = await asyncio.to_thread(service.choose_agent, file_at(params.uri), params.name)
    session.stale = True
    message = f"Agent tasks of new runs go to {params.name}. That is kept in {file}."
    return messages.ChooseAgentResult(message=message)
