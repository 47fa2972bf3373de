"""The official MCP client on a real `planrun mcp` process."""

from contextlib import asynccontextmanager

from mcp import Client, StdioServerParameters


class Chat:
    def __init__(self, client):
        self.client = client
        self.said = ""
        """The text of the last reply."""

    async def tools(self):
        return {tool.name for tool in (await self.client.list_tools()).tools}

    async def call(self, tool, **arguments):
        """Gives the structured content, which the client has checked against the tool's schema."""
        result = await self.client.call_tool(tool, arguments)
        self.said = result.content[0].text
        assert not result.is_error, self.said
        return result.structured_content

    async def refusal(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error
        return result.content[0].text


@asynccontextmanager
async def chat_with(project, *flags, cwd=None):
    cwd = cwd or project.root
    command, *arguments = project.server_command("mcp", *flags, cwd=cwd)
    server = StdioServerParameters(command=command, args=arguments, env=project.env, cwd=cwd)
    async with Client(server) as client:
        yield Chat(client)
