"""Makes a piece of news fit to leave the machine."""

from collections.abc import Sequence
from copy import copy
from functools import cache

from planrun.runtime import masking
from planrun.runtime.notifications.destinations import Destination
from planrun.runtime.notifications.notification import Notification
from planrun.runtime.runs.repository import RunHandle
from planrun.secrets.randomness import random_words
from planrun.secrets.scanner import MASK
from planrun.service.notifications.history import History
from planrun.service.notifications.news import news_of
from planrun.service.text import one_line

_WIDTH = 600
_RESHAPED_BY_VIEWS = ("title", "what", "reason", "about")
"""A view cuts or escapes these fields, after which a secret in one would not be found."""


def write_notification(
    handle: RunHandle, history: History, key: str, destinations: Sequence[Destination]
) -> Notification:
    """Unlike a report, it masks what the plan holds too: it goes where the repository does not."""
    scanner = masking.scanner_for(handle.state, handle.repository.paths)
    addresses = [destination.address for destination in destinations]
    tokens = [*addresses, *(word for address in addresses for word in random_words(address))]

    @cache
    def mask(text: str) -> str:
        for token in tokens:
            text = text.replace(token, MASK)
        return scanner.mask(text)

    masked = copy(handle)
    masked.state = masking.masked(handle.state, mask, _RESHAPED_BY_VIEWS)
    notification = news_of(masked, history)[key]
    return notification._replace(message=one_line(mask(notification.message), _WIDTH))
