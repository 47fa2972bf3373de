"""pygls' protocol, less two of its costs that a long editing session feels."""

from contextlib import suppress
from typing import Any

import attrs
import msgspec
from pygls.protocol import JsonRPCNotification, JsonRPCResponseMessage, LanguageServerProtocol


class PlainJson(list[dict[str, Any]]):
    """A long reply that every edit asks for, and which so holds none of lsprotocol's classes."""


class LeanProtocol(LanguageServerProtocol):
    def handle_message(self, message: Any) -> None:
        super().handle_message(message)
        # pygls keeps a future for every notification, and nothing else would ever free it.
        for key in [key for key, future in self._request_futures.items() if future.done()]:
            del self._request_futures[key]

    def _send_data(self, data: Any) -> None:
        if self.writer and isinstance(result := getattr(data, "result", None), PlainJson):
            # Only the standard encoder takes a lone surrogate, which a plan's text may hold.
            with suppress(UnicodeEncodeError):
                body = msgspec.json.encode({"jsonrpc": "2.0", "id": data.id, "result": result})
                self.writer.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
                return
        super()._send_data(data)

    def _serialize_message(self, data: Any) -> Any:
        """Leaves plain lists and dicts to the JSON encoder, where cattrs would copy each first."""
        if isinstance(data, JsonRPCResponseMessage | JsonRPCNotification):
            return attrs.asdict(data, recurse=False)
        return self._converter.unstructure(data)
