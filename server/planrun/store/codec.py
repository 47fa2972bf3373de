"""Events and requests as JSON."""

import json
from dataclasses import asdict
from functools import cache
from typing import Any, get_args

from pydantic import TypeAdapter

from planrun.engine.events import Event
from planrun.engine.requests import Request

FORMAT = 1
"""Of each stored event and request."""

_EVENTS = {kind.__dataclass_fields__["type"].default: kind for kind in get_args(Event)}
_REQUESTS = {kind.__dataclass_fields__["type"].default: kind for kind in get_args(Request)}


class UnknownRecord(ValueError):
    """Written by a later version."""


def dump(record: Event | Request) -> str:
    # Escaped to ASCII, since a path or an agent's output may hold lone surrogates.
    return json.dumps({"v": FORMAT, **asdict(record)}, separators=(",", ":"))


def load_event(body: str) -> Event:
    event: Event = _load(body, _EVENTS)
    return event


def load_request(body: str) -> Request:
    request: Request = _load(body, _REQUESTS)
    return request


def _load(body: str, kinds: dict[str, type]) -> Any:
    fields = json.loads(body)
    if fields.pop("v") > FORMAT or fields["type"] not in kinds:
        raise UnknownRecord(fields["type"])
    return _adapter(kinds[fields["type"]]).validate_python(fields)


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
