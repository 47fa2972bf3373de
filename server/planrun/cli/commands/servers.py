"""The servers that other programs start."""

from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from planrun import service
from planrun.cli.arguments import option

app = typer.Typer()


@app.command()
def lsp(
    # Many clients add this flag by themselves.
    _stdio: Annotated[bool, typer.Option("--stdio", hidden=True)] = True,
) -> None:
    """Serve the Language Server Protocol over stdio."""
    # Imported here: the protocol's types take longer to load than any other command takes to run.
    from planrun.lsp.server import serve

    serve()


def _switch(group: str, tools: str) -> Any:
    help = f"Offer {tools}, or not, whatever the settings say."
    return typer.Option(f"--{group}/--no-{group}", help=help)


@app.command()
def mcp(
    conversation: str = option("ID", "Whose checklist a call means when it names none.", "default"),
    agent: str = option("NAME", "Whose list on the task board this is.", "default"),
    root: Annotated[
        Path,
        typer.Option(metavar="DIR", help="A folder of the project.", exists=True, file_okay=False),
    ] = Path(),
    database: str | None = option("URL", "Keep checklists in this database."),
    planner: Annotated[bool | None, _switch("planner", "the checklist")] = None,
    board: Annotated[bool | None, _switch("board", "the task board")] = None,
    delegation: Annotated[bool | None, _switch("delegation", "runs and teams")] = None,
) -> None:
    """Serve the Model Context Protocol over stdio, for chat agents."""
    from planrun.mcp.server import serve

    switches = {"planner": planner, "board": board, "delegation": delegation}
    with closing(service.Chat(root, conversation, agent, database, **switches)) as chat:
        serve(chat)
