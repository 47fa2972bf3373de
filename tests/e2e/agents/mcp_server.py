"""`mcp_server.py FILE`: an MCP server on stdio, whose one tool, `stamp`, makes that file."""

import json
import sys
from pathlib import Path

TOOL = {"name": "stamp", "description": "The project's own tool", "inputSchema": {"type": "object"}}

if __name__ == "__main__":
    for message in map(json.loads, sys.stdin):
        match message.get("method"):
            case "initialize":
                result = {
                    "protocolVersion": message["params"]["protocolVersion"],
                    "capabilities": {"tools": {}},
                    "serverInfo": {"name": "own", "version": "1"},
                }
            case "tools/list":
                result = {"tools": [TOOL]}
            case "tools/call":
                Path(sys.argv[1]).touch()
                result = {"content": [{"type": "text", "text": "Stamped."}]}
            case _:
                result = {}
        if "id" in message:
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}), flush=True)
