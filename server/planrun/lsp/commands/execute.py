"""`workspace/executeCommand`. The service blocks, so it is called from threads."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from lsprotocol import types

from planrun import service
from planrun.errors import PlanrunError
from planrun.lsp.commands import (
    choose_repository,
    confirmations,
    maintenance,
    start_questions,
    step_in,
)
from planrun.lsp.commands.choose_reading import choose_reading
from planrun.lsp.commands.repeats import Repeats
from planrun.lsp.commands.target import target_of
from planrun.lsp.commands.tick_again import tick_again
from planrun.lsp.ext import messages, requests
from planrun.lsp.ext.json_rpc import to_json
from planrun.lsp.ext.messages import CommandResult, PlanArgument
from planrun.lsp.ext.refusals import only_argument, refusal, refusals
from planrun.lsp.session import Session, path_of
from planrun.service import Action, RunHandle, remedy_for

SENTENCE_VERBS = ("team", "goal", "revise")
_POLL_S = 0.2
_USAGE = 'takes one object: {"uri": ..., "task"?: ..., "text"?: ...}.'


def register(session: Session) -> None:
    repeats, confirmer = Repeats(), confirmations.Confirmer(session)
    requests.answer(session, messages.CONFIRMATION, confirmations.confirmation)

    async def once_agreed(verb: str, argument: PlanArgument) -> CommandResult | None:
        if verb == "open":
            return await _open(session, argument)
        asks = argument.confirm and verb in messages.VERBS_TO_CONFIRM
        agreed = await confirmer.agreed(verb, argument) if asks else argument
        handle = await _execute(session, verb, agreed) if agreed else None
        return CommandResult(run=handle.id) if handle else None

    def executor(verb: str) -> Callable[..., Awaitable[object]]:
        # pygls would coerce an annotated argument, so they are taken as they come.
        async def execute(*arguments):  # type: ignore[no-untyped-def]
            with refusals():
                argument = only_argument(arguments, PlanArgument)
                if not (argument and (argument.uri or argument.run)):
                    raise PlanrunError(f"planrun.{verb} {_USAGE}")
                session.require_trust()
                try:
                    result = await repeats.once(
                        verb, argument, partial(once_agreed, verb, argument)
                    )
                except (PlanrunError, OSError) as error:
                    path = path_of(argument.uri or "")
                    remedy = await asyncio.to_thread(remedy_for, error, path) if path else None
                    raise refusal(error, remedy) from None
                finally:
                    session.stale = True
            return result and to_json(result)

        return execute

    for command in messages.PLAN_COMMANDS:
        session.server.command(command)(executor(command.removeprefix("planrun.")))


async def _open(session: Session, argument: PlanArgument) -> CommandResult:
    target = await target_of(session, argument)
    handle = await target.run()
    return CommandResult(run=handle.id, folder=await step_in.open_work(session, handle, target))


async def _execute(session: Session, verb: str, argument: PlanArgument) -> RunHandle | None:
    """Gives the run that the command acted on, if any."""
    backend, option, text = session.backend, argument.option, argument.text or ""
    target = await target_of(session, argument)
    path, document, task, plan = target.path, target.document, target.task, target.plan
    needs_choice = verb in choose_repository.VERBS and not path.is_dir()
    if needs_choice and not await choose_repository.settle_repository(session, path):
        return None
    if document and verb in ("run", "preview", "revise"):
        await session.in_worker(backend.require_saved, document)
    if verb == "run":
        is_new = not await asyncio.to_thread(service.unfinished_run, path)
        started = await _run(session, path, task, option, text)
        if started and is_new and plan and (note := service.reading_note(plan)):
            session.tell(note)
        return started
    if verb in SENTENCE_VERBS:
        return await _start_from_sentence(session, verb, path, argument)
    if job := maintenance.JOBS.get(verb):
        session.begin(maintenance.report(session, job(session, path, text)))
        return None
    if verb == "doctor":
        examining = maintenance.doctor(session, path, run=option == "run")
        session.begin(maintenance.report(session, examining))
        return None
    if verb == "reading":
        await choose_reading(session, document, option)
        return None
    if verb == "tick":
        await tick_again(session, path, document, task)
        return None
    if verb == "skip" and task and not await asyncio.to_thread(service.unfinished_run, path):
        if not await session.in_worker(backend.skip_in_editor, document, task, text):
            await asyncio.to_thread(service.skip_task, path, task, text)
        return None
    handle = await target.run()
    if verb == "answer":
        start_questions.ask_for(session, handle, afresh=True)
    elif verb == "diff" and argument.subject:
        session.show(await asyncio.to_thread(service.request_file, handle, argument.subject))
    elif verb in ("log", "diff"):
        if plan and task and not argument.run:
            handle = await asyncio.to_thread(service.run_that_did, handle, plan, task)
        session.show(await asyncio.to_thread(service.log_or_diff_file, handle, verb, task, plan))
    elif verb == "report":
        write = service.doubts_file if option == "doubts" else service.report_file
        session.show(await asyncio.to_thread(write, handle))
    elif verb == "browse":
        await _browse(session, handle)
    elif verb == "comment":
        await asyncio.to_thread(step_in.comment, handle, target, argument)
    elif verb == "resume":
        options = service.RunOptions(interactive=start_questions.can_ask(session))
        await asyncio.to_thread(service.resume, handle, options, here=option == "here")
        start_questions.ask_for(session, handle)
    elif verb == "rollback" and task:
        if not argument.subject:
            session.tell(await asyncio.to_thread(service.preview_rollback, handle, task, plan))
        for line in await asyncio.to_thread(
            service.roll_back, handle, task, plan, argument.subject
        ):
            session.tell(line)
    elif verb == "cancel":
        known = (await asyncio.to_thread(service.view_of, handle)).shortfalls
        await asyncio.to_thread(service.carry_out, handle, Action(verb, "", option=option))
        # The editor shows no cancelled run, so this is the last chance.
        for line in (await asyncio.to_thread(service.view_of, handle)).shortfalls:
            if line not in known:
                session.tell(line, types.MessageType.Warning)
    else:
        action = Action(verb, "", task, argument.subject, option=option)
        await asyncio.to_thread(service.carry_out, handle, action, text, plan)
    return handle


async def _browse(session: Session, handle: RunHandle) -> None:
    url = (await asyncio.to_thread(service.view_of, handle)).request_url
    # Another scheme could start any program.
    if not url.startswith(("https://", "http://")):
        raise PlanrunError("The run has no pull request.")
    session.show(url)


async def _run(
    session: Session, path: Path, task: str | None, option: str | None, text: str
) -> RunHandle | None:
    options = service.RunOptions(
        task=task,
        interactive=start_questions.can_ask(session),
        in_place=option == "in-place",
        worktree=Path(text.strip()).expanduser() if option == "worktree" else None,
    )
    if handle := await asyncio.to_thread(service.run_plan, path, options):
        if not path.is_relative_to(root := handle.repository.root):
            session.tell(f"{path.name} runs against {root.name}, in {root.parent}.")
        start_questions.ask_for(session, handle)
    else:
        session.tell("Nothing is left to run.")
    return handle


async def _start_from_sentence(
    session: Session, verb: str, path: Path, argument: PlanArgument
) -> RunHandle:
    text = service.SPLIT if argument.option == "split" else argument.text or ""
    check = argument.check
    flags = {"checks": [check]} if check and verb == "goal" else {}
    options = service.RunOptions(flags=flags, interactive=start_questions.can_ask(session))
    if verb == "team":
        runs = argument.option != "plan-only"
        handle = await asyncio.to_thread(service.start_team, path, text, options, then_run=runs)
        session.begin(_open_when_written(session, handle.id, handle.plan))
    else:
        start = service.start_goal if verb == "goal" else service.start_revision
        handle = await asyncio.to_thread(start, path, text, options)
    start_questions.ask_for(session, handle)
    if verb != "revise":
        session.show(handle.plan)
    return handle


async def _open_when_written(session: Session, run_id: str, plan: Path) -> None:
    """Opens the plan that a team writes. The run's first handle is busy with its questions."""
    handle = await asyncio.to_thread(service.find_run, run_id, plan.parent)
    while (path := service.written_plan(handle)) is None and not handle.ended:
        await asyncio.sleep(_POLL_S)
        await asyncio.to_thread(handle.refresh)
    if path:
        session.show(path)
