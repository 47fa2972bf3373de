"""The approval modes, and what is refused in all of them."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from planrun.engine.messages.values import ToolKind
from planrun.workers.permissions.allow_match import further_words, unwrapped
from planrun.workers.permissions.plain_reads import only_reads

Mode = Literal["ask", "allowlist", "ai", "external", "all"]

_TAKES_TARGETS = re.compile(r"(^|[\s/])(g?make|just|gradlew?|mvnw?|rake|task)(\s|$)")
_RUNS_A_PROGRAM = re.compile(r"--?(\w*exec|eval|config|script-shell|node-options|require|import)\b")


class ToolRequest(NamedTuple):
    """What an agent asks permission to do."""

    kind: ToolKind
    title: str
    command: str | None = None
    paths: tuple[str, ...] = ()
    """Absolute, or relative to the lane. For a command, the folder that it runs in, if known."""
    diff: str = ""


class Rules(NamedTuple):
    """The settings and facts that a request is judged by."""

    mode: Mode
    lane: Path
    checks: Sequence[str] = ()
    allow: Sequence[str] = ()
    allow_exact: Sequence[str] = ()
    deny: Sequence[str] = ()
    read_only: bool = False
    asks_to_read: bool = False
    """The agent has to ask for commands that its own sandbox would have let through."""


class Ruling(NamedTuple):
    action: Literal["allow", "deny", "ask"]
    why: str


def judge(request: ToolRequest, rules: Rules) -> Ruling:
    if why := _refusal(request, rules):
        return Ruling("deny", why)
    if why := _doubt(request, rules):
        return Ruling("deny" if rules.mode == "all" else "ask", why)
    if _is_a_plain_read(request, rules):
        return Ruling("allow", "it only reads, which this agent does unasked in its own sandbox")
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
    for entry in rules.allow if command else ():
        if further_words(command, entry) is not None:
            return Ruling("allow", f"it matches the `allow` entry `{entry}`")
    for check in rules.checks if command else ():
        further = further_words(command, check)
        if further is not None and _still_a_check(check, further, rules.lane):
            return Ruling("allow", f"it matches the check `{check}`")
    return Ruling("ask", "no check or `allow` entry covers it")


def _is_a_plain_read(request: ToolRequest, rules: Rules) -> bool:
    is_asked = rules.asks_to_read and request.kind == "command"
    return is_asked and only_reads(unwrapped(request.command or ""))


def _still_a_check(check: str, further: Sequence[str], lane: Path) -> bool:
    """Arguments may narrow a check, but not aim it elsewhere or make it run something else."""
    if further and _TAKES_TARGETS.search(check):
        return False
    values = (re.sub(r"^-\w(?=[/~.])", "", part) for word in further for part in word.split("="))
    inside = all(_in_lane(value, lane) for value in values)
    return inside and not any(_RUNS_A_PROGRAM.match(word) for word in further)


def _refusal(request: ToolRequest, rules: Rules) -> str | None:
    """Why the request is denied in every mode, if it is."""
    # `other` is how an agent asks to leave its plan mode, or to widen its sandbox.
    acts = request.command or request.kind in ("command", "edit", "other")
    if rules.read_only and acts and not _is_a_plain_read(request, rules):
        return "this role is read-only"
    if request.kind == "edit":
        for path in request.paths:
            if not _in_lane(path, rules.lane):
                return f"{path} is outside the lane's own files"
    if request.command and rules.deny:
        # The parser is loaded only for those who have such rules.
        from planrun.workers.permissions.deny_match import why_denied

        return why_denied(request.command, rules.deny)
    return None


def _doubt(request: ToolRequest, rules: Rules) -> str | None:
    """Why the request cannot be shown to pass the rules that hold in every mode."""
    if request.kind == "edit" and not request.paths:
        return "the edit names no file"
    if request.kind == "other" and not all(_in_lane(path, rules.lane) for path in request.paths):
        return "it names a path outside the lane, and does not say what it would do there"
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


def describe(request: ToolRequest, lane: Path) -> str:
    """The request in words, for a person. A command's folder is named unless it is the lane."""
    if request.kind == "command" and request.command:
        names = (os.path.normpath(lane), os.path.realpath(lane))
        others = [path for path in request.paths if os.path.normpath(lane / path) not in names]
        where = f" in {', '.join(others)}" if others else ""
        return f"run{where}: {request.command}"
    if request.kind in ("edit", "read") and request.paths:
        return f"{request.kind}: {', '.join(request.paths)}"
    return f"use: {request.title}"
