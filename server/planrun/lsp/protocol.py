"""pygls' protocol, less two of its costs that a long editing session feels."""

from typing import Any

import attrs
from pygls.protocol import JsonRPCNotification, JsonRPCResponseMessage, LanguageServerProtocol


class LeanProtocol(LanguageServerProtocol):
    def handle_message(self, message: Any) -> None:
        super().handle_message(message)
        # pygls keeps a future for every notification, and nothing else would ever free it.
        for key in [key for key, future in self._request_futures.items() if future.done()]:
            del self._request_futures[key]

    def _serialize_message(self, data: Any) -> Any:
        """Leaves plain lists and dicts to the JSON encoder, where cattrs would copy each first."""
        if isinstance(data, JsonRPCResponseMessage | JsonRPCNotification):
            return attrs.asdict(data, recurse=False)
        return self._converter.unstructure(data)
