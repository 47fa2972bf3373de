"""Builds the server from the groups of tools that are switched on."""

from importlib.metadata import version

from planrun.mcp import board, checklist, delegation
from planrun.mcp.replies import Server
from planrun.service import Chat


def create_server(chat: Chat) -> Server:
    groups = (
        (checklist, chat.offers_checklist),
        (board, chat.board),
        (delegation, chat.delegation),
    )
    server = Server(
        "planrun",
        version=version("planrun"),
        instructions="\n\n".join(group.INSTRUCTIONS for group, offered in groups if offered),
        log_level="WARNING",
    )
    if chat.offers_checklist:
        checklist.register(server, chat.checklist)
    if chat.board:
        board.register(server, chat.board)
    if chat.delegation:
        delegation.register(server, chat.delegation, chat.checklist)
    return server


def serve(chat: Chat) -> None:
    create_server(chat).run("stdio")
