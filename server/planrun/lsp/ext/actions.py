"""Turns the service's actions into commands that a client can send back."""

from collections.abc import Iterable

from lsprotocol import types

from planrun.lsp.convert import Converter
from planrun.lsp.ext.json_rpc import to_json
from planrun.lsp.ext.messages import VERBS_TO_CONFIRM, PlanAction, PlanArgument, TextPrompt
from planrun.service import CONFIRMATIONS, Action


class ActionConverter(Converter):
    """Also converts the actions that the text's plan offers."""

    def command(self, action: Action) -> types.Command:
        """An action for a lens or a code action."""
        arguments = [to_json(self._argument(action))]
        return types.Command(action.title, f"planrun.{action.verb}", arguments=arguments)

    def actions(self, main: Iterable[Action], more: Iterable[Action] = ()) -> list[PlanAction]:
        """Actions for a `planrun/*` message."""
        return [
            PlanAction(
                title=action.title,
                command=f"planrun.{action.verb}",
                arguments=[self._argument(action)],
                input=TextPrompt.of(action.input) if action.input else None,
                confirm=CONFIRMATIONS.get(action.verb),
                main=is_main,
            )
            for is_main, offered in ((True, main), (False, more))
            for action in offered
        ]

    def _argument(self, action: Action) -> PlanArgument:
        asks_itself = self._session.options.rich_client
        wanted = action.input if asks_itself else None
        return PlanArgument(
            uri=self._document.uri,
            task=action.task or None,
            subject=action.subject or None,
            option=action.option or None,
            input=TextPrompt.of(wanted) if wanted else None,
            confirm=(action.verb in VERBS_TO_CONFIRM and not asks_itself) or None,
        )
