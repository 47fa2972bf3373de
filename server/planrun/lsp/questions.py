"""Asks the questions at the start of a run."""

from dataclasses import asdict
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from planrun.engine.requests import Reply
from planrun.lsp.session import Session
from planrun.service.text import last_lines
from planrun.service.views import RunView

ASK = "planrun/ask"


def can_ask(session: Session) -> bool:
    return session.rich_client or session.window_can.show_message is not None


async def ask(session: Session, uri: str, view: RunView) -> dict[str, Reply] | None:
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
