"""Sends one message through Apprise, as a process that can be ended if it hangs.

The URL comes on stdin, since anyone can read a process's arguments. Apprise's own messages may
quote the URL, so the exit code is all that comes back.
"""

import json
import sys
import time
from enum import IntEnum
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from apprise import NotifyBase

_TYPES = {"finished": "success", "failed": "failure", "interrupted": "failure"}


class Exit(IntEnum):
    SENT = 0
    FAILED = 10
    TIMED_OUT = 11
    FAILED_FOR_SOME = 12
    NOT_UNDERSTOOD = 13
    NOT_INSTALLED = 14


def obstacle(url: str) -> Exit | None:
    """Why nothing can be sent to `url`, as far as that shows without sending."""
    if find_spec("apprise") is None:
        return Exit.NOT_INSTALLED
    return Exit.NOT_UNDERSTOOD if _service(url) is None else None


def _service(url: str) -> "NotifyBase | None":
    from apprise import Apprise, AppriseAsset

    try:
        return Apprise.instantiate(url, asset=AppriseAsset(interpret_emojis=False))
    except Exception:
        # Each service parses its own URLs, and a traceback could quote this one.
        return None


def _send(url: str, event: str, title: str, body: str) -> Exit:
    if find_spec("apprise") is None:
        return Exit.NOT_INSTALLED
    if (service := _service(url)) is None:
        return Exit.NOT_UNDERSTOOD
    from apprise import Apprise

    began, sender = time.monotonic(), Apprise()
    sender.add(service)
    if sender.notify(body, title, _TYPES.get(event, "warning"), body_format="text"):
        return Exit.SENT
    # Apprise reports a socket that timed out as any other failure, though the message may be there.
    if time.monotonic() - began >= min(service.request_timeout):
        return Exit.TIMED_OUT
    return Exit.FAILED_FOR_SOME if len(service) > 1 else Exit.FAILED


if __name__ == "__main__":
    sys.exit(_send(*json.load(sys.stdin)))
