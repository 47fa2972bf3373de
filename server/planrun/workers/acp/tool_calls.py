"""Turns each agent's way of describing a tool call into one `ToolRequest`."""

import json
import re
import shlex
from difflib import unified_diff
from typing import Any

from planrun.engine.messages.values import ToolKind
from planrun.workers.acp.fields import at, list_at, one_line, text_at
from planrun.workers.permissions.allow_match import unwrapped
from planrun.workers.permissions.rules import ToolRequest

ToolCall = dict[str, Any]

_MOST_REMEMBERED = 64
_LONGEST_OUTPUT = 8000
_MOST_LINES_COMPARED = 20_000
_KINDS: dict[str, ToolKind] = {
    "execute": "command",
    "edit": "edit",
    "delete": "edit",
    "move": "edit",
    "read": "read",
    "search": "read",
    "fetch": "web",
}
_PATH_KEYS = (
    "file_path",
    "filePath",
    "filepath",
    "notebook_path",
    "path",
    "movePath",
    "destination",
    "new_path",
)
_FOLDER_KEYS = ("cwd", "workdir", "directory", "dir_path")


def merge(open_calls: dict[str, ToolCall], update: Any) -> ToolCall:
    """Adds an update to its call, which stays in `open_calls`, by its id, until it is over.

    A permission request may give little but an id: Codex's diff came in an earlier update.
    """
    key = text_at(update, "toolCallId")
    call = open_calls.pop(key, {})
    if isinstance(update, dict):
        known = {name: value for name, value in update.items() if value not in (None, [], {})}
        # opencode asks about a path outside the lane as `other`, whatever the tool.
        if known.get("kind") == "other" and "kind" in call:
            del known["kind"]
        for name in ("rawInput", "_meta"):
            if isinstance(call.get(name), dict) and isinstance(known.get(name), dict):
                known[name] = call[name] | known[name]
        call |= known
    if more := text_at(update, "_meta", "terminal_output_delta", "data"):
        call["rawOutput"] = (text_at(call, "rawOutput") + more)[-_LONGEST_OUTPUT:]
    if key and call.get("status") not in ("completed", "failed"):
        open_calls[key] = call
    if len(open_calls) > _MOST_REMEMBERED:
        del open_calls[next(iter(open_calls))]
    return call


def request_for(call: ToolCall, *, with_diff: bool = True) -> ToolRequest:
    kind, title = _kind(call), one_line(text_at(call, "title"), 300) or "a tool call"
    given = call.get("rawInput")
    # Qwen Code's title for an MCP tool is only its arguments.
    if (name := one_line(text_at(call, "_meta", "toolName"), 100)).startswith("mcp__"):
        title = f"{name} {title}"
    if kind == "command":
        folders = tuple(filter(None, (text_at(given, key) for key in _FOLDER_KEYS)))
        command = _command(call)
        instead = json.dumps(given, indent=2) if given and with_diff and not command else ""
        return ToolRequest(kind, title, command, folders, instead)
    changes = [item for item in list_at(call, "content") if at(item, "type") == "diff"]
    places = (*changes, *list_at(call, "locations"), given, *list_at(given, "files"))
    paths = dict.fromkeys(text_at(place, key) for place in places for key in _PATH_KEYS)
    diff = ""
    if with_diff:
        diff = "".join(map(_diff, changes)) or text_at(given, "diff")
        if not diff and given and kind != "read":
            diff = json.dumps(given, indent=2)
    command = text_at(given, "command") if kind == "web" else ""
    return ToolRequest(kind, title, command or None, tuple(filter(None, paths)), diff)


def output_of(call: ToolCall) -> str:
    shown = "\n".join(text_at(item, "content", "text") for item in list_at(call, "content"))
    raw = call.get("rawOutput")
    keys = ("formatted_output", "output", "error")
    return shown.strip() or text_at(raw) or "".join(text_at(raw, key) for key in keys)


def _kind(call: ToolCall) -> ToolKind:
    name = text_at(call, "_meta", "claudeCode", "toolName")
    kind = _KINDS.get(text_at(call, "kind"), "other")
    if name.startswith("mcp__") or at(call, "_meta", "is_mcp_tool_call"):
        return "mcp"
    # Codex files an MCP server's question, and a command's wish for the network, under `execute`.
    if kind == "command" and at(call, "rawInput", "serverName"):
        return "mcp"
    return "web" if kind == "command" and at(call, "rawInput", "url") else kind


def _command(call: ToolCall) -> str | None:
    if words := list_at(call, "rawInput", "command"):
        return unwrapped(shlex.join(map(text_at, words)))
    # Gemini gives no input, and the command as the title.
    keys = ("rawInput", "command") if call.get("rawInput") else ("title",)
    return unwrapped(text_at(call, *keys)) or None


def _diff(change: Any) -> str:
    """The whole of a change, however long: a person may have to approve it."""
    path = text_at(change, "path")
    old, new = (_lines(text_at(change, key)) for key in ("oldText", "newText"))
    header = f"--- {path}\n+++ {path}\n"
    if old == new:
        return f"{header}@@ {'no line changes' if old else 'an empty file'} @@\n"
    if not any(side[-1].endswith("\n") for side in (old, new) if side):
        # Some agents give a piece of the file, which may well end within a line.
        old, new = ([*side[:-1], f"{side[-1]}\n"] if side else [] for side in (old, new))
    if len(old) + len(new) > _MOST_LINES_COMPARED:
        lines = [f"@@ -1,{len(old)} +1,{len(new)} @@\n"]
        lines += [*(f"-{line}" for line in old), *(f"+{line}" for line in new)]
    else:
        lines = list(unified_diff(old, new))[2:]
    unended = "\n\\ No newline at end of file\n"
    return header + "".join(line if line.endswith("\n") else line + unended for line in lines)


def _lines(text: str) -> list[str]:
    """With their ends. `splitlines` would also split at a form feed, and at U+2028."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)
