"""Shows what a command would approve or undo, and asks. A rich client asks by itself."""

import asyncio
import math
import time

from lsprotocol import types

from planrun import service
from planrun.errors import PlanrunError
from planrun.lsp.commands.target import target_of
from planrun.lsp.ext import messages
from planrun.lsp.ext.messages import PlanArgument
from planrun.lsp.session import Session
from planrun.service import Action, Confirmation, RunHandle

_MESSAGE_LINES, _MESSAGE_LENGTH = 8, 600
_AGAIN_WITHIN_S = 300


async def confirmation(
    session: Session, params: messages.ConfirmationParams
) -> messages.Confirmation | None:
    """Answers `planrun/confirmation`."""
    verb = params.command.removeprefix("planrun.")
    if not (params.uri or params.run):
        raise PlanrunError('The argument needs a "uri" or a "run".')
    if verb not in messages.VERBS_TO_CONFIRM:
        return None
    handle, found = await _look(session, verb, params)
    if found is None:
        return None
    argument = _bound(params, handle, found)
    return messages.Confirmation.of(found, button=found.action.title, argument=argument)


class Confirmer:
    """Asks through plain LSP."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._shown_at: dict[tuple[str, PlanArgument], float] = {}
        """In an editor that cannot ask, the user agrees by choosing the same action again."""

    async def agreed(self, verb: str, argument: PlanArgument) -> PlanArgument | None:
        """The argument to go on with. None if the user has not agreed."""
        session = self._session
        handle, found = await _look(session, verb, argument)
        if found is None:
            return argument
        bound = _bound(argument, handle, found)
        if session.window_can.show_message is None:
            if self._shown_at.pop((verb, bound), -math.inf) > time.monotonic() - _AGAIN_WITHIN_S:
                return bound
            session.show(await asyncio.to_thread(service.confirmation_file, handle, found))
            advice = "Choose the same action again to go ahead."
            session.tell(f"{found.question} {advice}", types.MessageType.Warning)
            self._shown_at[verb, bound] = time.monotonic()
            return None
        detail, button = found.detail, found.action.title
        if len(detail) > _MESSAGE_LENGTH or detail.count("\n") >= _MESSAGE_LINES:
            path = await asyncio.to_thread(service.confirmation_file, handle, found)
            session.show(path)
            detail = f"All of it is in {path}"
        picked = await session.ask(f"{found.question}\n{detail}", [button, "No"])
        return bound if picked == button else None


async def _look(
    session: Session, verb: str, argument: PlanArgument
) -> tuple[RunHandle, Confirmation | None]:
    target = await target_of(session, argument)
    handle = await target.run()
    action = Action(verb, "", target.task, argument.subject, option=argument.option)
    return handle, await asyncio.to_thread(service.confirmation_before, handle, action, target.plan)


def _bound(argument: PlanArgument, handle: RunHandle, found: Confirmation) -> PlanArgument:
    task, subject = found.action.task, found.action.subject
    return PlanArgument.of(
        argument, run=handle.id, task=task, line=None, subject=subject, confirm=None
    )
