"""What every tool shares: how it replies, how it refuses, and what it says of itself."""

from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp.types import CallToolResult, InputRequiredResult, TextContent, ToolAnnotations
from pydantic import BeforeValidator
from pydantic_core import to_jsonable_python

from planrun.errors import PlanrunError
from planrun.service import masked_refusal, one_line, plain

LOOKS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
KEEPS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
REPLACES = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False)
RUNS = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=True)


def _no_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("give a number, not true or false")
    return value


Number = Annotated[int, BeforeValidator(_no_boolean)]
"""Models often quote a number, which is fine. But `true` must not be taken for 1."""


def reply(view: object, text: str | None = None) -> CallToolResult:
    """A result as text and as data. A client may show only one, so each must be complete."""
    content = TextContent(type="text", text=text or str(view))
    return CallToolResult(content=[content], structured_content=to_jsonable_python(view))


class Server(MCPServer[None]):
    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        await self._require_known(name, arguments)
        try:
            return await super().call_tool(name, arguments, context)
        except UnexpectedToolError as error:
            if isinstance(error.__cause__, PlanrunError | OSError):
                raise ToolError(masked_refusal(plain(str(error.__cause__)))) from None
            raise

    async def _require_known(self, name: str, arguments: dict[str, Any]) -> None:
        """Refuses unknown arguments: a misspelt `conversation` would replace another's plan."""
        for tool in await self.list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := [key for key in arguments if key not in known]):
                raise ToolError(
                    f"{name} has no argument `{one_line(unknown[0])}`. "
                    f"It takes: {', '.join(known)}."
                )
