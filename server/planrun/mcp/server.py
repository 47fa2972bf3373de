"""Serves the groups of tools that are switched on."""

from importlib.metadata import version

from planrun.mcp import board, checklist, delegation
from planrun.mcp.replies import Server
from planrun.service import Chat


def serve(chat: Chat) -> None:
    groups = {checklist: chat.offers_checklist, board: chat.board, delegation: chat.delegation}
    instructions = "\n\n".join(group.INSTRUCTIONS for group, offered in groups.items() if offered)
    server = Server(
        "planrun", version=version("planrun"), instructions=instructions, log_level="WARNING"
    )
    if chat.offers_checklist:
        checklist.register(server, chat.checklist)
    if chat.board:
        board.register(server, chat.board)
    if chat.delegation:
        delegation.register(server, chat.delegation, chat.checklist)
    server.run("stdio")
