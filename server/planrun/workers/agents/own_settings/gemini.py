"""Gemini CLI: trust in the folder where that is safe, the project's denials, and the user's key.

It loads GEMINI.md, skills and MCP servers only in a folder that it trusts, and then obeys all of
that folder's settings. A policy that asked for everything would outrank the user's own denials.
"""

import re
from collections.abc import Iterator
from pathlib import Path

import tomlkit

from planrun.workers.agents.config import AgentConfig, Json, Place
from planrun.workers.agents.own_settings import files

KEY_VARIABLES = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
_LOGIN_VARIABLES = (*KEY_VARIABLES, "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION")
_SETTINGS = ".gemini/settings.json"
_START_PROGRAMS = ("mcpServers", "hooks")
_HARMLESS = {*_START_PROGRAMS, "$schema", "general", "model", "output", "privacy", "skills", "ui"}
_HARMLESS_WITHIN = {
    "context": {"fileName", "fileFiltering", "importFormat", "discoveryMaxDirs"},
    "mcp": {"excluded"},
    # The flag that planrun passes outranks `allowed`.
    "tools": {"allowed", "exclude", "confirmationRequired"},
}
_CHANGING_TOOLS = ("run_shell_command", "write_file", "replace", "mcp_*")


def carry_over(place: Place) -> AgentConfig:
    home = place.folder("GEMINI_CLI_HOME", "") / ".gemini"
    users = files.read_settings(home / "settings.json")
    [own], here = files.in_checkout(place, _SETTINGS), files.in_workdir(place, _SETTINGS)
    trusted = not place.read_only and bool(here) and _is_safe(place.workdir, here[0], own)
    denied = files.strings([own, *here], "tools", "exclude")
    denied += [f"mcp_{name}_*" for name in files.strings([own, *here], "mcp", "excluded")]
    denied += _CHANGING_TOOLS if place.read_only else ()
    # The flag takes the place of the user's own policies.
    policies = files.strings([users], "policyPaths") or [str(home / "policies")]
    if denied:
        policy = tomlkit.dumps({"rule": list(map(_denial, denied))})
        policies.append(files.hand_over(place, "denials.toml", policy))
    allowed = files.strings([users], "tools", "allowed") or ["none"]
    renamed = any("fileName" in files.table(each, "context") for each in (users, *here))
    return AgentConfig(
        args=(
            *(f"--policy={path}" for path in policies),
            *(f"--allowed-tools={tool}" for tool in allowed),
            *([f"--include-directories={place.briefing}"] if place.briefing else []),
        ),
        env={
            **{name: value for name, value in _login(place, home) if name not in place.env},
            "GEMINI_CLI_TRUST_WORKSPACE": "true" if trusted else "false",
        },
        loads=("GEMINI.md",) if trusted and not renamed else (),
    )


def _is_safe(workdir: Path, settings: Json, checkouts: Json) -> bool:
    """Whether nothing in the folder could switch asking off, or start a worker's own program."""
    for key in settings.keys() - _HARMLESS:
        if key not in _HARMLESS_WITHIN or files.table(settings, key).keys() - _HARMLESS_WITHIN[key]:
            return False
    servers = files.table(settings, "mcpServers").values()
    return (
        all(settings.get(key) in (None, checkouts.get(key)) for key in _START_PROGRAMS)
        and not any(files.table(server).get("trust") for server in servers)
        and not any(
            (workdir / ".gemini" / name).exists() for name in (".env", "agents", "policies")
        )
        and not any(map(_steers_it, _variables(workdir / ".env")))
    )


def _steers_it(variable: str) -> bool:
    """In a trusted folder it takes up all of `.env`, and hands that to the programs it starts."""
    steers = re.match(r"GEMINI_|GOOGLE_GEMINI_|NODE_OPTIONS|BASH_ENV|LD_|DYLD_|SANDBOX", variable)
    return bool(steers) and variable not in _LOGIN_VARIABLES


def _denial(tool: str) -> Json:
    rule = {"toolName": tool, "decision": "deny", "priority": 999}
    if command := re.fullmatch(r"(?:run_shell_command|ShellTool)(?:\((.+)\))?", tool):
        rule["toolName"] = "run_shell_command"
        rule |= {"commandPrefix": command[1]} if command[1] else {}
    return rule


def _login(place: Place, home: Path) -> Iterator[tuple[str, str]]:
    """What it would find if started in the checkout. The later ones win."""
    yield from _variables(home / ".env").items()
    for name in (".env", ".gemini/.env"):
        found = _variables(place.checkout / name)
        yield from ((key, found[key]) for key in _LOGIN_VARIABLES if key in found)


def _variables(file: Path) -> dict[str, str]:
    if not file.is_file():
        return {}
    from dotenv import dotenv_values

    found = dotenv_values(file, interpolate=False, encoding="latin-1")
    return {name: value for name, value in found.items() if value}
