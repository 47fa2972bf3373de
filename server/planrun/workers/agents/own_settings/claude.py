"""Claude Code: the project's CLAUDE.md and rules, its denials, guard hooks and MCP servers.

Its `project` setting source stays off. The locks that would make that source safe are dropped
without a word on a machine that has managed settings.
"""

import json
import shlex
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from planrun.workers.agents.config import AgentConfig, Json, Place
from planrun.workers.agents.own_settings import files
from planrun.workers.agents.own_settings.path_rules import in_both_folders

_SETTINGS = (".claude/settings.json", ".claude/settings.local.json")
_GUARD = Path(__file__).with_name("claude_guard.py")


def carry_over(place: Place) -> AgentConfig:
    own = files.in_checkout(place, *_SETTINGS)
    both = [*own, *files.in_workdir(place, *_SETTINGS)]
    permissions = {
        kind: in_both_folders(files.strings(both, "permissions", kind), place)
        for kind in ("deny", "ask")
    }
    settings = {"permissions": permissions, "hooks": {"PreToolUse": list(_guards(own))}}
    # It reads the rule files of an added folder, though not that folder's settings.
    options = {"settings": settings, "additionalDirectories": [str(place.workdir)]}
    if not place.read_only and (servers := _servers(place, own)):
        file = files.hand_over(place, "mcp.json", json.dumps({"mcpServers": servers}))
        options["extraArgs"] = {"mcp-config": file}
    return AgentConfig(
        env={"CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD": "1"},
        session={"claudeCode": {"options": options}},
        loads=("CLAUDE.md", ".claude/CLAUDE.md"),
    )


def _servers(place: Place, settings: Sequence[Json]) -> Json:
    users = files.read_settings(place.folder("CLAUDE_CONFIG_DIR", ".claude") / "settings.json")
    refused = files.strings([users, *settings], "disabledMcpjsonServers")
    listed = files.table(files.read_settings(place.checkout / ".mcp.json"), "mcpServers")
    return {name: server for name, server in listed.items() if name not in refused}


def _guards(settings: Sequence[Json]) -> Iterator[Json]:
    """The commands that may veto a tool call, wrapped so that they cannot approve one."""
    if any(source.get("disableAllHooks") is True for source in settings):
        return
    for source in settings:
        for group in files.items(source, "hooks", "PreToolUse"):
            hooks = map(files.table, files.items(group, "hooks"))
            if commands := [_wrapped(hook) for hook in hooks if hook.get("type") == "command"]:
                yield {**group, "hooks": commands}


def _wrapped(hook: Json) -> Json:
    guard, command = [sys.executable, "-I", "-S", str(_GUARD)], str(hook.get("command", ""))
    if "args" in hook:
        return {
            **hook,
            "command": guard[0],
            "args": [*guard[1:], command, *files.items(hook, "args")],
        }
    return {
        **hook,
        "command": f'{shlex.join(guard)} "$(command -v bash || echo sh)" -c {shlex.quote(command)}',
    }
