"""Commands that start from a sentence."""

from pygls.lsp.server import LanguageServer

from planrun.lsp.session import Session


def register(server: LanguageServer, session: Session) -> None:
    pass
