"""The base types of `messages.py`: how a typed message becomes JSON-RPC, and is read back."""

from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, Generic, Self, TypeVar, dataclass_transform, get_args

from pydantic import ConfigDict, Field, TypeAdapter
from pydantic.alias_generators import to_camel
from pygls.lsp.server import LanguageServer

T = TypeVar("T")
Params = TypeVar("Params")
Result = TypeVar("Result")
Omittable = Annotated[T | None, Field(exclude_if=lambda value: value is None)]
"""A key that is left out where it would be null."""


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Payload:
    """Each subclass is a frozen dataclass that stands for a JSON object."""

    __pydantic_config__ = ConfigDict(alias_generator=to_camel)

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)

    @classmethod
    def of(cls, source: object, **rest: object) -> Self:
        """Takes the fields that `rest` lacks from the attributes of `source` with their names."""
        names = cls.__dataclass_fields__  # type: ignore[attr-defined]
        return cls(**{n: getattr(source, n) for n in names if hasattr(source, n)} | rest)


def to_json(value: object, kind: Any = None) -> Any:
    kind = kind or type(value)
    return _adapter(kind).dump_python(value, by_alias=True)


def from_json(value: object, kind: type[T]) -> T:
    """Raises `ValueError` if the value has another shape."""
    valid: T = _adapter(kind).validate_python(value)  # type: ignore[arg-type]
    return valid


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


class Method:
    def __init__(self, name: str) -> None:
        self.name = name

    @property
    def types(self) -> tuple[Any, ...]:
        """The type of its parameters, then that of a request's result."""
        return get_args(vars(self)["__orig_class__"])


class ClientRequest(Method, Generic[Params, Result]):
    pass


class ClientNotification(Method, Generic[Params]):
    pass


class ServerRequest(Method, Generic[Params, Result]):
    async def send(self, server: LanguageServer, params: Params) -> Result:
        reply = await server.protocol.send_request_async(self.name, to_json(params))
        result: Result = from_json(reply, self.types[1])
        return result


class ServerNotification(Method, Generic[Params]):
    def send(self, server: LanguageServer, params: Params) -> None:
        server.protocol.notify(self.name, to_json(params))
