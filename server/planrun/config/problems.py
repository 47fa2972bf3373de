"""Puts what is wrong with some settings into words."""

from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError

from planrun.errors import PlanrunError


@dataclass(frozen=True, slots=True)
class Problem:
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
        found = []
        for error in invalid.errors():
            key = tuple(part for part in error["loc"] if isinstance(part, str))
            name = ".".join(key)
            if error["type"] == "extra_forbidden":
                known = _keys_at(model, key[:-1])
                nearest = get_close_matches(key[-1].lower(), known, n=1, cutoff=0)[0]
                message = f"`{name}` is not a setting. The nearest known key is `{nearest}`."
            elif error["type"] == "list_type":
                message = f'`{name}` must be a list, such as ["..."].'
            else:
                why = error["msg"].removeprefix("Value error, ").replace("Input", "it")
                message = f"`{name}` is wrong: {why[0].lower()}{why[1:]}."
            found.append(Problem(source, key, message))
        return found
    return []


def _keys_at(model: type[BaseModel], path: tuple[str, ...]) -> list[str]:
    if not path:
        return [field.alias or name for name, field in model.model_fields.items()]
    kind: Any = model.model_fields[path[0]].annotation
    if get_origin(kind) is dict:
        return _keys_at(get_args(kind)[1], path[2:])
    return _keys_at(kind, path[1:])
