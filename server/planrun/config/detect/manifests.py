"""Reads a project's manifests leniently: an unreadable file counts as empty."""

import configparser
import json
import os
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

_LARGEST_SCRIPT = 200_000


def text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""


def small_text(file: Path) -> str:
    """Empty for what is large, binary or no file."""
    # It may be no path at all, but the code after `python -c`.
    is_small = os.path.isfile(file) and file.stat().st_size <= _LARGEST_SCRIPT
    # A compiled program may hold the path that it was built in.
    return text if is_small and "\0" not in (text := text_of(file)) else ""


def reader(root: Path) -> Callable[[str], str]:
    """Gives the text of a script or manifest under `root`, and none for anything else."""
    return lambda path: small_text(root / path)


def ini_section(text: str, name: str) -> dict[str, str] | None:
    """None if the text has no such section, or cannot be read."""
    if f"[{name}]" not in text:
        return None
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
        return dict(parser.items(name))
    except configparser.Error:
        return None


def parse_table(name: str, text: str) -> dict[str, Any]:
    try:
        parsed = tomllib.loads(text) if name.endswith(".toml") else json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return parsed if isinstance(parsed, dict) else {}


def table_of(path: Path) -> dict[str, Any]:
    return parse_table(path.name, text_of(path))


def section(table: dict[str, Any], *path: str) -> dict[str, Any]:
    for key in path:
        inner = table.get(key)
        table = inner if isinstance(inner, dict) else {}
    return table


def strings(value: object) -> list[str]:
    """The strings in what should be a list of them."""
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []
