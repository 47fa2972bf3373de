"""The servers that other programs start."""

from typing import Annotated

import typer

from planrun.loading import lasting_imports


def lsp(
    # Many clients add this flag by themselves.
    _stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = True,
) -> None:
    """Serve the Language Server Protocol over stdio."""
    # Imported here: the protocol's types take longer to load than any other command takes to run.
    with lasting_imports():
        from planrun.lsp.server import serve

    serve()


COMMANDS = (lsp,)
