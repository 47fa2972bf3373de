"""Fixes a memory leak in pygls."""

from typing import Any

from pygls.protocol import LanguageServerProtocol


class LeakFreeProtocol(LanguageServerProtocol):
    def handle_message(self, message: Any) -> None:
        super().handle_message(message)
        # pygls keeps a future for every notification, and nothing else would ever free it.
        for key in [key for key, future in self._request_futures.items() if future.done()]:
            del self._request_futures[key]
