"""What one chat agent is offered in one project."""

from pathlib import Path
from threading import Lock

from planrun.config.layers import load_settings
from planrun.errors import PlanrunError
from planrun.service.chat.board.agent import AgentBoard
from planrun.service.chat.board.user import project_of
from planrun.service.chat.checklist.api import ChatChecklist, Seen, require_conversation
from planrun.service.chat.delegation.runs import Delegation
from planrun.store.chat.checklist.unnamed import DEFAULT, UnnamedConversation


class Chat:
    def __init__(
        self, folder: Path, conversation: str, agent: str, database: str | None, **on: bool | None
    ) -> None:
        """`on` switches groups of tools on or off. None leaves a group to the settings."""
        require_conversation(conversation)
        self._root, self._agent, self._database = project_of(folder), agent, database
        self._conversation = None if conversation == DEFAULT else conversation
        self._seen: dict[str, Seen] = {}
        self._unnamed: UnnamedConversation | None = None
        self._choosing = Lock()
        flags = {"mcp": {group: wanted for group, wanted in on.items() if wanted is not None}}
        offers = load_settings(self._root, flags=flags).mcp
        self.offers_checklist = offers.planner
        self.board = AgentBoard(self._root, agent) if offers.board else None
        self.delegation = Delegation(self._root) if offers.delegation else None

    def checklist(self, conversation: str | None) -> ChatChecklist:
        """A conversation's checklist. Models often send an empty id when they mean the default."""
        name = conversation or self._own_conversation()
        return ChatChecklist(self._root, name, self._database, self._seen.setdefault(name, Seen()))

    def close(self) -> None:
        """Frees its checklist for the agent's next chat."""
        if self._unnamed:
            self._unnamed.release()

    def _own_conversation(self) -> str:
        with self._choosing:
            if self._conversation is None:
                try:
                    self._unnamed = found = UnnamedConversation(self._root, self._agent)
                except (PlanrunError, OSError):
                    # A checklist in a database can be used from a project that is read-only.
                    return DEFAULT
                others = [name for name in found.others() if self._has_a_plan(name)]
                self._seen[found.name] = Seen(is_unnamed=True, others=others)
                self._conversation = found.name
            return self._conversation

    def _has_a_plan(self, conversation: str) -> bool:
        return ChatChecklist(self._root, conversation, self._database).exists()
