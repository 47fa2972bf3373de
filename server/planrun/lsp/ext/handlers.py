"""Validates what the client sends with planrun's own requests, and words their refusals."""

import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from planrun.errors import PlanrunError
from planrun.lsp.ext import messages
from planrun.lsp.ext.messages import ClientRequest, Params, Result, from_json, to_json
from planrun.lsp.session import Session, path_of
from planrun.service import Remedy, plain

_log = logging.getLogger(__name__)


def answer(
    session: Session,
    request: ClientRequest[Params, Result],
    handler: Callable[[Params], Awaitable[Result]],
) -> None:
    """Registers the handler of a request that only a trusted workspace may make."""
    params_type, result_type = request.types

    # Not `object`: pygls passes the server to any first parameter whose type could hold it.
    async def handle(params: Any) -> object:
        try:
            valid = from_json(params, params_type)
        except ValueError:
            keys = ", ".join(field.name for field in fields(params_type))
            raise JsonRpcInvalidParams(f"{request.name} takes an object with: {keys}.") from None
        with refusals():
            session.require_trust()
            return to_json(await handler(valid), result_type)

    session.server.feature(request.name)(handle)


@contextmanager
def refusals() -> Iterator[None]:
    """Turns an expected error into a refusal for the user, and logs any other."""
    try:
        yield
    except (PlanrunError, OSError) as error:
        raise refusal(error) from None
    except JsonRpcException:
        raise
    except Exception:
        _log.exception("a request failed")
        raise


def refusal(error: Exception, remedy: Remedy | None = None) -> JsonRpcException:
    data = None
    if remedy:
        button = messages.RemedyButton(
            kind=remedy.kind, title=remedy.title, uri=remedy.path.as_uri(), line=remedy.line
        )
        data = to_json(messages.RefusalData(remedy=button))
    return JsonRpcException(plain(str(error)), types.LSPErrorCodes.RequestFailed, data)


def file_at(uri: str) -> Path:
    if path := path_of(uri):
        return path
    raise PlanrunError("Only a plan that is saved as a file can run. Save it first.")
