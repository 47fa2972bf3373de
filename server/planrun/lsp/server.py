"""Builds the server from its features."""

import logging
import os
import sys
from importlib.metadata import version

from lsprotocol import converters, types
from pygls.lsp.server import LanguageServer

from planrun.lsp import lifecycle
from planrun.lsp.commands import execute
from planrun.lsp.ext import agents, board, changes_and_log, overview
from planrun.lsp.features import (
    code_actions,
    completion,
    hover,
    lenses,
    navigation,
    symbols_and_folding,
)
from planrun.lsp.pygls_workarounds import LeakFreeProtocol
from planrun.lsp.session import Session


def create_server() -> tuple[LanguageServer, Session]:
    # pygls applies partial changes by lines that it also splits at form feeds and U+2028, which
    # corrupts its copy. Whole texts avoid that.
    server = LanguageServer(
        "planrun",
        version("planrun"),
        text_document_sync_kind=types.TextDocumentSyncKind.Full,
        # pygls' own converter would turn the objects in `planrun/*` messages into named tuples.
        converter_factory=converters.get_converter,
        protocol_cls=LeakFreeProtocol,
    )
    session = Session(server)
    running = (lifecycle, lenses, code_actions, execute)
    writing = (hover, completion, navigation, symbols_and_folding)
    extensions = (overview, board, agents, changes_and_log)
    for feature in (*running, *writing, *extensions):
        feature.register(server, session)
    return server, session


def serve() -> None:
    # The protocol gets private copies of the streams, so no stray print or child can disturb it.
    reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    logging.basicConfig(stream=sys.stderr, level=logging.WARNING)
    # pygls logs a traceback for every refusal, though the client is told and shows it.
    logging.getLogger("pygls.protocol.json_rpc").setLevel(logging.CRITICAL)
    server, session = create_server()
    try:
        server.start_io(reader, writer)
    finally:
        session.close()
