"""How the requests that planrun adds to the protocol take their parameters and refuse."""

import logging
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types
from pydantic import BaseModel, ValidationError
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from planrun.errors import PlanrunError
from planrun.lsp.session import Session, path_of
from planrun.service.editor.remedies import Remedy
from planrun.service.text import plain

Params = TypeVar("Params", bound=BaseModel)
_log = logging.getLogger(__name__)


def answer(
    session: Session,
    method: str,
    model: type[Params],
    handler: Callable[[Params], Awaitable[Any]],
) -> None:
    """Registers a request that only a trusted workspace may make."""

    async def handle(params):  # type: ignore[no-untyped-def]
        try:
            valid = model.model_validate(params, from_attributes=True)
        except ValidationError:
            keys = ", ".join(model.model_fields)
            raise JsonRpcInvalidParams(f"{method} takes an object with: {keys}.") from None
        try:
            session.require_trust()
            return await handler(valid)
        except (PlanrunError, OSError) as error:
            raise refusal(error) from None
        except Exception:
            _log.exception("%s failed", method)
            raise

    session.server.feature(method)(handle)


def refusal(error: Exception, remedy: Remedy | None = None) -> JsonRpcException:
    button = remedy and {
        "kind": remedy.kind,
        "title": remedy.title,
        "uri": remedy.path.as_uri(),
        "line": remedy.line,
    }
    return JsonRpcException(
        message=plain(str(error)),
        code=types.LSPErrorCodes.RequestFailed,
        data=button and {"remedy": button},
    )


def file_at(uri: str) -> Path:
    if path := path_of(uri):
        return path
    raise PlanrunError("Only a plan that is saved as a file can run. Save it first.")
