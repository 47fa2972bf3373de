"""Reads a project's manifests leniently: an unreadable file counts as empty."""

import json
import tomllib
from pathlib import Path
from typing import Any


def text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""


def parse_table(name: str, text: str) -> dict[str, Any]:
    try:
        parsed = tomllib.loads(text) if name.endswith(".toml") else json.loads(text)
    except ValueError:
        return {}
    return parsed if isinstance(parsed, dict) else {}


def table_of(path: Path) -> dict[str, Any]:
    return parse_table(path.name, text_of(path))


def section(table: dict[str, Any], *path: str) -> dict[str, Any]:
    for key in path:
        inner = table.get(key)
        table = inner if isinstance(inner, dict) else {}
    return table


def node_package_manager(root: Path) -> str:
    declared = str(table_of(root / "package.json").get("packageManager", "")).partition("@")[0]
    if declared == "pnpm" or (root / "pnpm-lock.yaml").exists():
        return "pnpm"
    return "yarn" if declared == "yarn" or (root / "yarn.lock").exists() else "npm"
