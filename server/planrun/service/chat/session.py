"""What one chat agent is offered in one project."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from planrun.config.layers import load_settings
from planrun.service.chat.board.agent import AgentBoard
from planrun.service.chat.board.user import project_of
from planrun.service.chat.checklist.api import ChatChecklist, require_conversation
from planrun.service.chat.delegation.runs import Delegation


@dataclass(frozen=True, slots=True)
class Chat:
    root: Path
    conversation: str
    database: str | None
    offers_checklist: bool
    board: AgentBoard | None
    delegation: Delegation | None

    @classmethod
    def at(
        cls,
        folder: Path,
        conversation: str,
        agent: str,
        database: str | None,
        switches: Mapping[str, bool | None],
    ) -> Self:
        """A switch that is None leaves its group of tools to the settings."""
        require_conversation(conversation)
        root = project_of(folder)
        flags = {"mcp": {group: on for group, on in switches.items() if on is not None}}
        offers = load_settings(root, flags=flags).mcp
        board = AgentBoard(root, agent) if offers.board else None
        delegation = Delegation(root) if offers.delegation else None
        return cls(root, conversation, database, offers.planner, board, delegation)

    def checklist(self, conversation: str | None) -> ChatChecklist:
        """A conversation's checklist. Models often send an empty id when they mean the default."""
        return ChatChecklist(self.root, conversation or self.conversation, self.database)
