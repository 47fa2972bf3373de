"""Turns pydantic's validation errors into messages for users."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any, NamedTuple, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from planrun.errors import PlanrunError

_TABLE = "must be a table of keys and values"
_REMEDIES = {
    "list_type": 'must be a list, such as ["..."]',
    "dict_type": _TABLE,
    "model_type": _TABLE,
    "string_type": "must be text, in quotes",
    "int_type": "must be a whole number, without quotes",
    "float_type": "must be a number, without quotes",
    "bool_type": "must be true or false, without quotes",
    "missing": "is missing. Add it",
    "too_short": "cannot be empty",
}
"""Messages by pydantic's error type, for those whose own wording names Python types."""


class Problem(NamedTuple):
    source: str
    key: tuple[str, ...]
    message: str

    def __str__(self) -> str:
        return f"{self.source}: {self.message}"


class SettingsError(PlanrunError):
    def __init__(self, *problems: Problem) -> None:
        super().__init__("\n".join(str(problem) for problem in problems))
        self.problems = problems


def problems_in(model: type[BaseModel], values: Mapping[str, object], source: str) -> list[Problem]:
    try:
        model.model_validate(values)
    except ValidationError as invalid:
        return [_problem(model, source, error) for error in invalid.errors()]
    return []


def _problem(model: type[BaseModel], source: str, error: ErrorDetails) -> Problem:
    place, kind, said = error["loc"], error["type"], error["msg"]
    key = tuple(part for part in place if isinstance(part, str))
    name = f"`{'.'.join(key)}`"
    if kind == "invalid_key" or key[-1] == "[key]":
        # YAML reads a bare `1` or `on` as a number or a boolean.
        message = "A key must be text. Put it in quotes, or remove it."
    elif kind == "extra_forbidden":
        message = f"{name} is not a setting. {_what_was_meant(model, key)}"
    elif kind in _REMEDIES:
        subject = f"Each entry of {name}" if isinstance(place[-1], int) else name
        message = f"{subject} {_REMEDIES[kind]}."
    else:
        why = said.removeprefix("Value error, ").replace("Input should", "it should")
        message = f"{name} is wrong: {why[0].lower()}{why[1:]}."
    return Problem(source, key, message)


def _what_was_meant(model: type[BaseModel], key: tuple[str, ...]) -> str:
    # In TOML, a key that is added at the end of the file falls into its last table.
    if key[-1] in _keys_at(model, ()):
        return f"The nearest known key is `{key[-1]}`, at the top level: move it above any table."
    [nearest] = get_close_matches(key[-1].lower(), _keys_at(model, key[:-1]), n=1, cutoff=0)
    return f"The nearest known key is `{nearest}`."


def _keys_at(model: type[BaseModel], path: tuple[str, ...]) -> list[str]:
    if not path:
        return [field.alias or name for name, field in model.model_fields.items()]
    kind: Any = model.model_fields[path[0]].annotation
    if get_origin(kind) is dict:
        return _keys_at(get_args(kind)[1], path[2:])
    return _keys_at(kind, path[1:])
