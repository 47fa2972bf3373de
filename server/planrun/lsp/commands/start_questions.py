"""Asks the questions at the start of a run."""

import asyncio
from contextlib import suppress

from lsprotocol import types
from pydantic import ValidationError
from pygls.exceptions import JsonRpcException

from planrun import service
from planrun.errors import PlanrunError
from planrun.lsp.ext import messages
from planrun.lsp.ext.messages import AskChoice, TextPrompt
from planrun.lsp.session import Session
from planrun.service import Reply, RunHandle, RunView, last_lines, view_of

_POLL_S = 0.05


def can_ask(session: Session) -> bool:
    return session.options.rich_client or session.window_can.show_message is not None


def ask_for(session: Session, handle: RunHandle, *, afresh: bool = False) -> None:
    """Asks a run's start questions as they come. The caller must not use `handle` again."""
    if earlier := session.asking.get(handle.id):
        if not afresh:
            return
        earlier.cancel()

    def leave(task: asyncio.Task[None]) -> None:
        if session.asking.get(handle.id) is task:
            del session.asking[handle.id]
        session.stale = True

    session.asking[handle.id] = asyncio.create_task(_ask_while_starting(session, handle))
    session.asking[handle.id].add_done_callback(leave)


async def _ask_while_starting(session: Session, handle: RunHandle) -> None:
    try:
        while handle.is_starting:
            if (view := await asyncio.to_thread(view_of, handle)).questions:
                # pygls fails on the late answer to a request whose future was cancelled.
                replies = await asyncio.shield(_ask(session, handle.plan.as_uri(), view))
                if replies is None:
                    return
                await asyncio.to_thread(service.answer_questions, handle, replies)
                if not replies:
                    return
            await asyncio.sleep(_POLL_S)
            await asyncio.to_thread(handle.refresh)
    except (PlanrunError, JsonRpcException, ValidationError) as error:
        session.tell(str(error), types.MessageType.Error)


async def _ask(session: Session, uri: str, view: RunView) -> dict[str, Reply] | None:
    """None if the person put it off. A question that is left out gets its safe answer."""
    if session.options.rich_client:
        return await _ask_all_at_once(session, uri, view)
    replies = {}
    with suppress(JsonRpcException):
        for question in view.questions:
            # LSP has no way to ask for text.
            choices = {choice.title: choice.id for choice in question.choices if not choice.input}
            message = f"{question.message}\n{last_lines(question.detail, 10)}".strip()
            if picked := await session.ask(message, choices):
                replies[question.id] = Reply(choices[picked])
    return replies


async def _ask_all_at_once(session: Session, uri: str, view: RunView) -> dict[str, Reply] | None:
    questions = {f"q{index}": question for index, question in enumerate(view.questions)}
    listed = []
    for name, question in questions.items():
        choices = [
            AskChoice.of(choice, input=choice.input and TextPrompt.of(choice.input))
            for choice in question.choices
        ]
        listed.append(messages.AskQuestion.of(question, id=name, choices=choices))
    params = messages.AskParams(uri=uri, title=view.title, questions=listed)
    if (result := await messages.ASK.send(session.server, params)) is None:
        return None
    return {
        question.id: Reply(answer.choice, answer.text or "")
        for name, question in questions.items()
        if (answer := result.answers.get(name))
    }
