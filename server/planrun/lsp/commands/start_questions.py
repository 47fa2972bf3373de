"""Asks the questions at the start of a run."""

import asyncio
from dataclasses import asdict
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from planrun.engine.messages.requests import Reply
from planrun.errors import PlanrunError
from planrun.lsp.session import Session
from planrun.service.repository import RunHandle
from planrun.service.runs import send
from planrun.service.text import last_lines
from planrun.service.view_types import RunView
from planrun.service.views.run import view_of

ASK = "planrun/ask"
_POLL_S = 0.05


def can_ask(session: Session) -> bool:
    return session.rich_client or session.window_can.show_message is not None


def attend(session: Session, handle: RunHandle, *, afresh: bool = False) -> None:
    """Stays with a run that this editor started until its questions are answered."""
    if earlier := session.attending.get(handle.id):
        if not afresh:
            return
        earlier.cancel()

    def leave(task: asyncio.Task[None]) -> None:
        if session.attending.get(handle.id) is task:
            del session.attending[handle.id]
        session.stale = True

    session.attending[handle.id] = asyncio.create_task(_ask_when_asked(session, handle))
    session.attending[handle.id].add_done_callback(leave)


async def _ask_when_asked(session: Session, handle: RunHandle) -> None:
    try:
        while handle.is_starting:
            if (view := view_of(handle)).questions:
                # pygls fails on the late answer to a request whose future was cancelled.
                replies = await asyncio.shield(_ask(session, handle.plan.as_uri(), view))
                if replies is None:
                    return
                await asyncio.to_thread(send.answer, handle, replies)
                if not replies:
                    return
            await asyncio.sleep(_POLL_S)
            handle.refresh()
    except (PlanrunError, JsonRpcException) as error:
        session.tell(types.MessageType.Error, str(error))


async def _ask(session: Session, uri: str, view: RunView) -> dict[str, Reply] | None:
    """None if the person put it off. A question that is left out gets its safe answer."""
    if session.rich_client:
        return await _in_one_sitting(session, uri, view)
    replies = {}
    for question in view.questions:
        # The protocol has no way to ask for text.
        choices = {choice.title: choice.id for choice in question.choices if not choice.input}
        params = types.ShowMessageRequestParams(
            type=types.MessageType.Warning,
            message=f"{question.message}\n{last_lines(question.detail, 10)}".strip(),
            actions=[types.MessageActionItem(title=title) for title in choices],
        )
        try:
            picked = await session.server.window_show_message_request_async(params)
        except JsonRpcException:
            break
        if picked and picked.title in choices:
            replies[question.id] = Reply(choices[picked.title])
    return replies


async def _in_one_sitting(session: Session, uri: str, view: RunView) -> dict[str, Reply] | None:
    # pygls turns the reply's keys into attributes, so they must be identifiers.
    questions = {f"q{index}": question for index, question in enumerate(view.questions)}
    listed = [{**asdict(question), "id": name} for name, question in questions.items()]
    params = {"uri": uri, "title": view.title, "questions": listed}
    result: Any = await session.server.protocol.send_request_async(ASK, params)
    if result is None:
        return None
    answers = {
        question.id: getattr(result.answers, name, None) for name, question in questions.items()
    }
    return {
        name: Reply(answer.choice, getattr(answer, "text", None) or "")
        for name, answer in answers.items()
        if answer
    }
