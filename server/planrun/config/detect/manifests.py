"""Reads a project's manifests leniently: an unreadable file counts as empty."""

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


def reader(root: Path) -> Callable[[str], str]:
    """Gives the text of a script or manifest under `root`, and none for anything else."""

    def read(path: str) -> str:
        # It may be no path at all, but the code after `python -c`.
        file = root / path
        is_small = os.path.isfile(file) and file.stat().st_size <= _LARGEST_SCRIPT
        # A compiled program may hold the path that it was built in.
        return text if is_small and "\0" not in (text := text_of(file)) else ""

    return read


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
