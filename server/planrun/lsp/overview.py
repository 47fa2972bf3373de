"""The workspace's plans and runs, for clients that list them."""

from pygls.lsp.server import LanguageServer

from planrun.lsp.session import Session


def register(server: LanguageServer, session: Session) -> None:
    pass
