"""Turns the service's actions into commands that a client can send back."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from lsprotocol import types

from planrun.lsp.convert import Converter
from planrun.lsp.ext.json_rpc import to_json
from planrun.lsp.ext.messages import VERBS_TO_CONFIRM, Lens, PlanAction, PlanArgument, TextPrompt
from planrun.service import Action


class ActionConverter(Converter):
    """Also converts the actions that the text's plan offers."""

    def command(self, action: Action) -> types.Command:
        """An action for a lens or a code action."""
        arguments = [to_json(self.actions([action])[0].arguments[0])]
        return types.Command(action.title, f"planrun.{action.verb}", arguments=arguments)

    def actions(self, main: Iterable[Action], more: Iterable[Action] = ()) -> list[PlanAction]:
        """Actions for a `planrun/*` message."""
        uri, is_rich = self._document.uri, self._session.options.rich_client
        return [
            _plan_action(action, uri, is_rich, is_main)
            for is_main, offered in ((True, main), (False, more))
            for action in offered
        ]


def action_on_run(action: Action, uri: str, run_id: str) -> PlanAction:
    """For a view that may outlast its run, and must not act on the plan's next one."""
    offered = _plan_action(action, uri, True, True)
    return replace(offered, arguments=[replace(offered.arguments[0], run=run_id)])


@lru_cache(maxsize=8192)
def lens(line: int, item: Action | str) -> Lens:
    if isinstance(item, str):
        return Lens(line=line, title=item)
    action = _plan_action(item, None, True, True)
    return Lens(line=line, title=item.title, command=action.command, argument=action.arguments[0])


@lru_cache(maxsize=8192)
def _plan_action(action: Action, uri: str | None, asks_itself: bool, is_main: bool) -> PlanAction:
    wanted = TextPrompt.of(action.input) if action.input else None
    argument = PlanArgument(
        uri=uri,
        task=action.task or None,
        text=action.text,
        subject=action.subject or None,
        option=action.option or None,
        input=wanted if asks_itself else None,
        confirm=(action.verb in VERBS_TO_CONFIRM and not asks_itself) or None,
    )
    return PlanAction(
        title=action.title,
        command=f"planrun.{action.verb}",
        arguments=[argument],
        input=wanted,
        main=is_main,
    )
