"""Checks what the client sends, and words the refusals."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from planrun.errors import PlanrunError
from planrun.lsp.ext.json_rpc import T, from_json, to_json
from planrun.lsp.ext.messages import RefusalData, RemedyButton
from planrun.lsp.session import path_of
from planrun.service import Remedy, plain

_log = logging.getLogger(__name__)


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
    data = remedy and to_json(RefusalData(remedy=RemedyButton.of(remedy, uri=remedy.path.as_uri())))
    return JsonRpcException(plain(str(error)), types.LSPErrorCodes.RequestFailed, data)


def only_argument(arguments: tuple[object, ...], kind: type[T]) -> T | None:
    """A command's one argument. None if there is not just one, or it has another shape."""
    with suppress(ValueError):
        [only] = arguments
        return from_json(only, kind)
    return None


def file_at(uri: str) -> Path:
    if path := path_of(uri):
        return path
    raise PlanrunError("Only a plan that is saved as a file can run. Save it first.")
