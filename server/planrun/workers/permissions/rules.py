"""The approval modes, and what is refused in all of them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from planrun.workers.permissions.plain import extends, unwrapped

Mode = Literal["ask", "allowlist", "ai", "external", "all"]
ToolKind = Literal["command", "edit", "read", "web", "mcp", "other"]


@dataclass(frozen=True, slots=True)
class ToolRequest:
    kind: ToolKind
    title: str
    command: str | None = None
    paths: tuple[str, ...] = ()
    """Absolute, or relative to the lane. For a command, the folder that it runs in, if known."""
    diff: str = ""


@dataclass(frozen=True, slots=True)
class Rules:
    mode: Mode
    lane: Path
    checks: Sequence[str] = ()
    allow: Sequence[str] = ()
    allow_exact: Sequence[str] = ()
    deny: Sequence[str] = ()
    read_only: bool = False


@dataclass(frozen=True, slots=True)
class Ruling:
    action: Literal["allow", "deny", "ask"]
    why: str


def judge(request: ToolRequest, rules: Rules) -> Ruling:
    if why := _refusal(request, rules):
        return Ruling("deny", why)
    if why := _doubt(request, rules):
        return Ruling("deny" if rules.mode == "all" else "ask", why)
    if rules.mode == "all":
        return Ruling("allow", "approval is `all`")
    if rules.mode == "external" and request.kind in ("command", "edit", "read"):
        return Ruling("allow", "approval is `external`")
    in_lane = all(_in_lane(path, rules.lane) for path in request.paths)
    command = unwrapped(request.command or "") if request.kind == "command" and in_lane else ""
    # This is a person's own answer to this very request, so it holds even in `ask`.
    if command and command in map(unwrapped, rules.allow_exact):
        return Ruling("allow", "this exact command is always allowed")
    if rules.mode in ("ask", "external"):
        return Ruling("ask", f"approval is `{rules.mode}`")
    if request.kind == "edit":
        return Ruling("allow", "it edits inside the lane")
    for name, entries in (("check", rules.checks), ("`allow` entry", rules.allow)):
        for entry in entries if command else ():
            if extends(command, entry):
                return Ruling("allow", f"it matches the {name} `{entry}`")
    return Ruling("ask", "no check or `allow` entry covers it")


def _refusal(request: ToolRequest, rules: Rules) -> str | None:
    # `other` is how an agent asks to leave its plan mode, or to widen its sandbox.
    if rules.read_only and request.kind in ("command", "edit", "other"):
        return "this role is read-only"
    if request.kind == "edit":
        for path in request.paths:
            if not _in_lane(path, rules.lane):
                return f"{path} is outside the lane's own files"
    if request.command and rules.deny:
        # The parser is loaded only for those who have such rules.
        from planrun.workers.permissions.denials import why_denied

        return why_denied(request.command, rules.deny)
    return None


def _doubt(request: ToolRequest, rules: Rules) -> str | None:
    """Why it cannot be shown to pass the rules that hold in every mode."""
    if request.kind == "edit" and not request.paths:
        return "the edit names no file"
    if request.kind == "command" and not request.command and rules.deny:
        return "the agent did not say which command it would run"
    return None


def _in_lane(path: str, lane: Path) -> bool:
    if path.startswith("~"):
        return False
    try:
        root = Path(os.path.realpath(lane))
        # Programs differ on whether `..` is taken before or after a link is followed.
        readings = (lane / path, os.path.normpath(lane / path))
        inside = [Path(os.path.realpath(reading)).relative_to(root) for reading in readings]
    except (OSError, ValueError):
        return False
    return not any(part.lower() == ".git" for found in inside for part in found.parts)
