"""Requests that list the agents and keep the choice of one."""

import asyncio
from dataclasses import asdict
from typing import Any

from pydantic import BaseModel

from planrun.lsp.custom_requests import answer, file_at
from planrun.lsp.session import Session
from planrun.service.setup import agent_choice


class Place(BaseModel):
    uri: str
    """Of a folder, or of any file in the project."""


class Chosen(Place):
    name: str


def register(session: Session) -> None:
    async def list_agents(place: Place) -> list[dict[str, Any]]:
        offers = await asyncio.to_thread(agent_choice.offers, file_at(place.uri))
        return [asdict(offer) for offer in offers]

    async def choose_agent(chosen: Chosen) -> dict[str, str]:
        file = await asyncio.to_thread(agent_choice.choose, file_at(chosen.uri), chosen.name)
        session.stale = True
        return {"message": f"Agent tasks of new runs go to {chosen.name}. That is kept in {file}."}

    answer(session, "planrun/agents", Place, list_agents)
    answer(session, "planrun/chooseAgent", Chosen, choose_agent)
