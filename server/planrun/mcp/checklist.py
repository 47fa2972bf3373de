"""The tools of a conversation's checklist. Their docstrings are what a model reads."""

from collections.abc import Callable
from typing import Annotated

from mcp.types import CallToolResult
from pydantic import Field

from planrun.mcp.replies import KEEPS, LOOKS, REPLACES, Number, Server, reply
from planrun.service import ChatChecklist, ChecklistView

ChecklistFor = Callable[[str | None], ChatChecklist]
Reply = Annotated[CallToolResult, ChecklistView]
Step = Annotated[Number, Field(description="The step's number, from 1.")]
Conversation = Annotated[
    str | None,
    Field(description="An id that keeps this chat's plan apart. Give the same one on every call."),
]

INSTRUCTIONS = (
    "For work of several steps, keep a plan that the user can watch: `update_plan`, then "
    "`start_step` and `complete_step` as you go. On coming back to a conversation, call "
    "`get_plan_status` first to learn where you left off."
)


def register(server: Server, checklist: ChecklistFor) -> None:
    @server.tool(annotations=REPLACES)
    def update_plan(
        title: str,
        steps: Annotated[list[str], Field(description="One line of plain text for each step.")],
        conversation: Conversation = None,
    ) -> Reply:
        """Write this conversation's plan. It replaces any earlier one and resets all progress."""
        return reply(checklist(conversation).update(title, steps))

    @server.tool(annotations=KEEPS)
    def start_step(step: Step, conversation: Conversation = None) -> Reply:
        """Mark a step as in progress. Any other that was goes back to pending."""
        return reply(checklist(conversation).start(step))

    @server.tool(annotations=KEEPS)
    def complete_step(step: Step, conversation: Conversation = None) -> Reply:
        """Tick a step that you have finished."""
        return reply(checklist(conversation).complete(step))

    @server.tool(annotations=LOOKS)
    def get_plan_status(conversation: Conversation = None) -> Reply:
        """Read this conversation's plan, with the user's edits, and where you left off."""
        return reply(checklist(conversation).status())

    @server.tool(annotations=REPLACES)
    def delete_plan(conversation: Conversation = None) -> Reply:
        """Remove this conversation's plan. A finished plan stays until this is called."""
        return reply(checklist(conversation).delete())
