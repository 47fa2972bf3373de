"""Events and requests as JSON."""

import json
from typing import cast, get_args

import msgspec

from planrun.advice import MARK, for_this_audience
from planrun.engine.messages.events import Event
from planrun.engine.messages.requests import Request

FORMAT = 1
"""Of each stored event and request."""

_EVENTS = {kind.__struct_config__.tag: kind for kind in get_args(Event)}
_REQUESTS = {kind.__struct_config__.tag: kind for kind in get_args(Request)}
_ESCAPED_MARK = json.dumps(MARK).strip('"')


class UnknownRecord(ValueError):
    """An event or request that a later version wrote."""


def dump(record: Event | Request) -> str:
    # Escaped to ASCII, since a path or an agent's output may hold lone surrogates.
    return json.dumps({"v": FORMAT, **msgspec.to_builtins(record)}, separators=(",", ":"))


def load_event(body: str) -> Event:
    return cast(Event, _load(body, _EVENTS))


def load_request(body: str) -> Request:
    return cast(Request, _load(body, _REQUESTS))


def _load(body: str, kinds: dict[object, type]) -> object:
    fields = json.loads(body, object_hook=_reworded if _ESCAPED_MARK in body else None)
    if fields.pop("v") > FORMAT or fields["type"] not in kinds:
        raise UnknownRecord(fields["type"])
    return msgspec.convert(fields, kinds[fields["type"]])


def _reworded(fields: dict[str, object]) -> dict[str, object]:
    return {k: for_this_audience(v) if isinstance(v, str) else v for k, v in fields.items()}
