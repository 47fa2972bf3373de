"""Opens a session in the lane, set up as the agent's profile says."""

from typing import Any

from acp import PROTOCOL_VERSION, RequestError
from acp.connection import Connection

from planrun.workers.acp.fields import at, list_at, text_at
from planrun.workers.acp.types import Turn
from planrun.workers.agents.profiles import Agent, session_for


async def open_session(connection: Connection, agent: Agent, turn: Turn) -> str:
    """Gives the session's id."""
    setup = session_for(agent, turn.read_only)
    # With no `fs` or `terminal` on offer, it works in processes that the supervisor can end.
    hello = {"protocolVersion": PROTOCOL_VERSION, "clientCapabilities": {}}
    version = at(await connection.send_request("initialize", hello), "protocolVersion")
    if version != PROTOCOL_VERSION:
        raise RequestError(0, f"it speaks ACP version {version}, and planrun {PROTOCOL_VERSION}")
    meta = {"_meta": setup.session} if setup.session else {}
    opened = await connection.send_request(
        "session/new", {"cwd": str(turn.cwd), "mcpServers": [], **meta}
    )
    if not (session_id := text_at(opened, "sessionId")):
        raise RequestError(0, "it opened no session")
    session = {"sessionId": session_id}
    if setup.mode:
        await connection.send_request("session/set_mode", {**session, "modeId": setup.mode})
    if agent.model and agent.profile is None:
        await _choose_model(connection, session, opened, agent.model)
    return session_id


async def _choose_model(
    connection: Connection, session: dict[str, str], opened: Any, model: str
) -> None:
    """Picks the model over the protocol. Other agents find it in `PLANRUN_MODEL`."""
    for option in list_at(opened, "configOptions"):
        if at(option, "category") == "model":
            choice = {**session, "configId": at(option, "id"), "value": model}
            await connection.send_request("session/set_config_option", choice)
            return
    if at(opened, "models"):
        await connection.send_request("session/set_model", {**session, "modelId": model})
