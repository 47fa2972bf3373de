"""What one chat agent is offered in one project."""

from pathlib import Path

from planrun.config.layers import load_settings
from planrun.service.chat.board.agent import AgentBoard
from planrun.service.chat.board.user import project_of
from planrun.service.chat.checklist.api import ChatChecklist, require_conversation
from planrun.service.chat.delegation.runs import Delegation


class Chat:
    def __init__(
        self, folder: Path, conversation: str, agent: str, database: str | None, **on: bool | None
    ) -> None:
        """`on` switches groups of tools on or off. None leaves a group to the settings."""
        require_conversation(conversation)
        self._root, self._conversation, self._database = project_of(folder), conversation, database
        flags = {"mcp": {group: wanted for group, wanted in on.items() if wanted is not None}}
        offers = load_settings(self._root, flags=flags).mcp
        self.offers_checklist = offers.planner
        self.board = AgentBoard(self._root, agent) if offers.board else None
        self.delegation = Delegation(self._root) if offers.delegation else None

    def checklist(self, conversation: str | None) -> ChatChecklist:
        """A conversation's checklist. Models often send an empty id when they mean the default."""
        return ChatChecklist(self._root, conversation or self._conversation, self._database)
