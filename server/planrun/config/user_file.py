"""Writes the user's choices for one repository into their own settings, keeping their comments."""

from pathlib import Path
from typing import Any

import tomlkit

from planrun.config.layers import read_toml, toml_text, user_file


def with_approval(root: Path, mode: str) -> str:
    document, here = _section(root)
    here["approval"] = mode
    return tomlkit.dumps(document)


def with_command_allowed(root: Path, command: str) -> str:
    document, here = _section(root)
    if command not in here.setdefault("allow_exact", []):
        here["allow_exact"].append(command)
    return tomlkit.dumps(document)


def _section(root: Path) -> tuple[tomlkit.TOMLDocument, Any]:
    # Read strictly first, so that a broken file gets its usual error and is never overwritten.
    read_toml(user_file())
    document = tomlkit.parse(toml_text(user_file()))
    repositories = document.setdefault("repositories", tomlkit.table(is_super_table=True))
    return document, repositories.setdefault(str(root), tomlkit.table())
