"""Qwen Code: the denials and MCP servers that its safe mode drops along with the grants."""

import json

from planrun.workers.agents.config import AgentConfig, Place
from planrun.workers.agents.own_settings import files
from planrun.workers.agents.own_settings.path_rules import in_both_folders

SETTINGS = ".qwen/settings.json"
_DENIALS = (("permissions", "deny"), ("tools", "exclude"), ("tools", "disabled"))
_CHANGING_TOOLS = ("run_shell_command", "edit", "write_file", "notebook_edit", "monitor")


def carry_over(place: Place) -> AgentConfig:
    users = files.read_settings(place.folder("QWEN_HOME", ".qwen") / "settings.json")
    own = [users, *files.in_checkout(place, SETTINGS)]
    every = [*own, *files.in_workdir(place, SETTINGS)]
    denied = [rule for keys in _DENIALS for rule in files.strings(every, *keys)]
    denied += _CHANGING_TOOLS if place.read_only else ()
    # The flag splits its value at commas.
    args = [f"--exclude-tools={rule.replace(',', '*')}" for rule in in_both_folders(denied, place)]
    refused = files.strings(every, "mcp", "excluded")
    servers = {
        # A trusted server's tools would run unasked.
        name: {**files.table(server), "trust": False}
        for source in own
        for name, server in files.table(source, "mcpServers").items()
        if name not in refused
    }
    if servers and not place.read_only:
        file = files.hand_over(place, "mcp.json", json.dumps({"mcpServers": servers}))
        args.append(f"--mcp-config={file}")
    return AgentConfig(args=tuple(args))
