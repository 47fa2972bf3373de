"""Turns the service's actions into commands that a client can send back."""

from collections.abc import Iterable
from typing import cast

from lsprotocol import types

from planrun import service
from planrun.lsp.ext import messages
from planrun.lsp.session import Session
from planrun.service import Action, Input


class ActionConverter:
    def __init__(self, session: Session, uri: str) -> None:
        self._uri, self._can_ask = uri, session.options.rich_client

    def command(self, action: Action) -> types.Command:
        """The action for a lens or a code action."""
        arguments = [messages.to_json(self._argument(action))]
        return types.Command(title=action.title, command=_name(action), arguments=arguments)

    def listed(
        self, main: Iterable[Action], more: Iterable[Action] = ()
    ) -> list[messages.PlanAction]:
        """The actions for a `planrun/*` message."""
        return [
            messages.PlanAction(
                title=action.title,
                command=_name(action),
                arguments=[self._argument(action)],
                input=input_of(action.input),
                confirm=service.CONFIRMATIONS.get(action.verb),
                main=is_main,
            )
            for is_main, offered in ((True, main), (False, more))
            for action in offered
        ]

    def _argument(self, action: Action) -> messages.PlanArgument:
        return messages.PlanArgument(
            uri=self._uri,
            task=action.task or None,
            subject=action.subject or None,
            option=action.option or None,
            input=input_of(action.input) if self._can_ask else None,
        )


def input_of(wanted: Input | None) -> messages.TextPrompt | None:
    return messages.TextPrompt(prompt=wanted.prompt, required=wanted.required) if wanted else None


def _name(action: Action) -> messages.PlanCommand:
    return cast(messages.PlanCommand, f"planrun.{action.verb}")
