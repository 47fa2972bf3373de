"""Answers the requests that list the agents and keep the choice of one."""

import asyncio

from pygls.lsp.server import LanguageServer

from planrun import service
from planrun.lsp.ext import messages
from planrun.lsp.ext.handlers import answer, file_at
from planrun.lsp.session import Session


def register(_: LanguageServer, session: Session) -> None:
    async def list_agents(params: messages.AgentsParams) -> list[messages.AgentOption]:
        return [
            messages.AgentOption(
                name=offer.name,
                title=offer.title,
                standing=offer.standing,
                detail=offer.detail,
                install=offer.install,
            )
            for offer in await asyncio.to_thread(service.agent_offers, file_at(params.uri))
        ]

    async def choose_agent(params: messages.ChooseAgentParams) -> messages.ChooseAgentResult:
        file = await asyncio.to_thread(service.choose_agent, file_at(params.uri), params.name)
        session.stale = True
        message = f"Agent tasks of new runs go to {params.name}. That is kept in {file}."
        return messages.ChooseAgentResult(message=message)

    answer(session, messages.AGENTS, list_agents)
    answer(session, messages.CHOOSE_AGENT, choose_agent)
