"""Reads agents' settings files, which may hold anything."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from planrun.errors import PlanrunError
from planrun.workers.agents.config import Json, Place


def read_settings(file: Path) -> Json:
    """Empty if there is no such file. Comments and trailing commas are allowed."""
    try:
        text = file.read_text(encoding="utf-8-sig") if file.is_file() else ""
        settings = _parse(text) if text.strip() else {}
        if not isinstance(settings, dict):
            raise ValueError("it is not a JSON object")
    except (OSError, ValueError, RecursionError) as error:
        raise PlanrunError(
            f"{file} cannot be read ({error}), so the agent would work without what it forbids. "
            "Mend that file, then retry."
        ) from None
    return settings


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        import json5

        return json5.loads(text)


def in_checkout(place: Place, *names: str) -> list[Json]:
    return [read_settings(place.checkout / name) for name in names]


def in_workdir(place: Place, *names: str) -> list[Json]:
    """A worker may have written these, so they count only where they forbid something."""
    found = []
    for name in names:
        # The worker that broke one must be able to start again, and mend it.
        with suppress(PlanrunError):
            found.append(read_settings(place.workdir / name))
    return found


def table(settings: Any, *keys: str) -> Json:
    value = _at(settings, keys)
    return value if isinstance(value, Mapping) else {}


def items(settings: Any, *keys: str) -> list[Any]:
    value = _at(settings, keys)
    return value if isinstance(value, list) else []


def strings(sources: Iterable[Json], *keys: str) -> list[str]:
    """The texts in the list at `keys` of each source, each once."""
    listed = (item for source in sources for item in items(source, *keys))
    return list(dict.fromkeys(item for item in listed if isinstance(item, str) and item))


def hand_over(place: Place, name: str, text: str) -> str:
    """Writes a file for the agent. Unlike an argument, other users cannot read it."""
    (place.scratch / name).write_text(text, encoding="utf-8")
    return str(place.scratch / name)


def _at(value: Any, keys: Iterable[str]) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value


def from_variable(env: Mapping[str, str], variable: str) -> Json:
    if not env.get(variable, "").strip():
        return {}
    try:
        settings = json.loads(env[variable])
    except ValueError:
        settings = None
    if not isinstance(settings, dict):
        raise PlanrunError(
            f"{variable} is not a plain JSON object, so planrun cannot add its own settings to "
            "it. Mend or unset it."
        )
    return settings
