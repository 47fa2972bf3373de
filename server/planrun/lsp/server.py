"""Builds the server from its features."""

import gc
import logging
import os
import sys
from importlib.metadata import version
from typing import Any

from lsprotocol import converters, types
from pygls.lsp.server import LanguageServer
from pygls.protocol import JsonRPCNotification, LanguageServerProtocol

from planrun.advice import speak_to
from planrun.lsp import lifecycle
from planrun.lsp.commands import execute
from planrun.lsp.ext import board, overview, requests
from planrun.lsp.features import code_actions, completion, hover, lenses, navigation, outline
from planrun.lsp.session import Session


class _Protocol(LanguageServerProtocol):
    def _serialize_message(self, data: Any) -> dict[str, Any]:
        # Our own notifications are plain JSON already, and pygls would copy every part of them.
        if isinstance(data, JsonRPCNotification) and data.method.startswith("planrun/"):
            return {"jsonrpc": data.jsonrpc, "method": data.method, "params": data.params}
        return super()._serialize_message(data)

    def handle_message(self, message: Any) -> None:
        super().handle_message(message)
        # pygls keeps a future for every notification, and nothing else would ever free it.
        for key in [key for key, future in self._request_futures.items() if future.done()]:
            del self._request_futures[key]


def serve() -> None:
    speak_to("editor")
    # The protocol gets private copies of the streams, so no stray print or child can disturb it.
    reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    logging.basicConfig(stream=sys.stderr, level=logging.WARNING)
    # pygls logs a traceback for every refusal, though the client is told and shows it.
    logging.getLogger("pygls.protocol.json_rpc").setLevel(logging.CRITICAL)
    # A parse or an outline makes many objects and few cycles. By default, every 700 start a search.
    gc.set_threshold(20_000)
    # pygls applies partial changes by lines that it also splits at form feeds and U+2028, which
    # corrupts its copy. Whole texts avoid that.
    server = LanguageServer(
        "planrun",
        version("planrun"),
        text_document_sync_kind=types.TextDocumentSyncKind.Full,
        # pygls' own converter would turn the objects in `planrun/*` messages into named tuples.
        converter_factory=converters.get_converter,
        protocol_cls=_Protocol,
    )
    session = Session(server)
    running = (lifecycle, lenses, code_actions, execute, overview, board, requests)
    writing = (hover, completion, navigation, outline)
    for feature in (*running, *writing):
        feature.register(session)
    try:
        server.start_io(reader, writer)
    finally:
        session.close()
