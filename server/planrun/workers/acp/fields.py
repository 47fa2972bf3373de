"""Reads an agent's JSON leniently: a field of the wrong shape counts as absent.

Agents run ahead of the schema and behind it, and one odd field must not lose a whole message.
"""

from typing import Any


def at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: Any, *keys: str) -> str:
    found = at(value, *keys)
    # JSON can carry half of a surrogate pair, which no file or journal will take.
    return found.encode(errors="replace").decode() if isinstance(found, str) else ""


def list_at(value: Any, *keys: str) -> list[Any]:
    found = at(value, *keys)
    return found if isinstance(found, list) else []


def number_at(value: Any, *keys: str) -> float | None:
    found = at(value, *keys)
    return found if type(found) in (int, float) and 0 <= found < 2**53 else None


def one_line(text: str, limit: int) -> str:
    line = " ".join(text[: limit * 4].split())
    return line if len(line) <= limit else f"{line[: limit - 1]}…"
