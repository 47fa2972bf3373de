"""The MCP server: tools for chat agents. Each one calls `service`, and decides nothing."""
