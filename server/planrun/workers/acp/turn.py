"""One turn of an ACP agent: from its first message to the request that it end."""

import asyncio
from contextlib import suppress
from typing import Any

from acp import PROTOCOL_VERSION, RequestError
from acp.connection import Connection

from planrun.workers.acp.approvals import CANCELLED, Approvals
from planrun.workers.acp.fields import at, list_at, one_line, text_at
from planrun.workers.acp.progress import TurnProgress
from planrun.workers.acp.provider_errors import Kind, Provider, ProviderError, provider_error_of
from planrun.workers.acp.timeouts import Expiry, Timeouts
from planrun.workers.acp.transcript import Transcript, printable
from planrun.workers.acp.transport import PipeTransport
from planrun.workers.acp.types import Host, Turn, TurnResult
from planrun.workers.agents.profiles import Agent, session_for
from planrun.workers.process.handle import Exit, Supervised

MOST_FOLLOW_UPS = 8
_POLL_S = 0.05
_CANCEL_GRACE_S = 2.0
_EXIT_GRACE_S = 1.0
_EXIT_RECORD_S = 5.0
_CUT_SHORT = {
    "max_tokens": "The agent ran out of tokens.",
    "max_turn_requests": "The agent reached its limit of requests for one turn.",
    "refusal": "The agent refused to go on.",
    "cancelled": "The agent cancelled its own turn.",
}


def run_turn(process: Supervised, agent: Agent, turn: Turn, host: Host) -> TurnResult:
    """`process` was started with `relay`. By the time this returns, it has been asked to end."""
    transcript = Transcript(process.folder / "transcript.log")

    async def converse() -> TurnResult:
        return await _Conversation(process, agent, turn, host, transcript).run()

    try:
        result = asyncio.run(converse())
        if result.reason:
            transcript.note(result.reason)
        return result
    finally:
        transcript.close()
        # A supervisor that has not yet said who it is cannot be signalled.
        while process.alive and process.pid is None:
            process.wait(_POLL_S)
        process.stop()


async def _open_session(connection: Connection, agent: Agent, turn: Turn) -> str:
    """Opens a session in the lane, set up as the agent's profile says, and gives its id."""
    setup = session_for(agent, turn.read_only, turn.session or {})
    # With no `fs` or `terminal` on offer, it works in processes that the supervisor can end.
    hello = {"protocolVersion": PROTOCOL_VERSION, "clientCapabilities": {}}
    version = at(await connection.send_request("initialize", hello), "protocolVersion")
    if version != PROTOCOL_VERSION:
        raise RequestError(0, f"it speaks ACP version {version}, and planrun {PROTOCOL_VERSION}")
    meta = {"_meta": setup.session} if setup.session else {}
    params = {"cwd": str(turn.cwd), "mcpServers": [], **meta}
    opened = await connection.send_request("session/new", params)
    if not (session_id := text_at(opened, "sessionId")):
        raise RequestError(0, "it opened no session")
    session = {"sessionId": session_id}
    if setup.mode:
        await connection.send_request("session/set_mode", {**session, "modeId": setup.mode})
    if agent.model and agent.profile is None:
        await _choose_model(connection, session, opened, agent.model)
    return session_id


def _put_back(turn: Turn) -> None:
    for file, content in turn.put_back:
        if not file.is_file() or file.read_bytes() != content:
            file.write_bytes(content)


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


class _Conversation:
    def __init__(
        self, process: Supervised, agent: Agent, turn: Turn, host: Host, transcript: Transcript
    ) -> None:
        self._process, self._agent, self._turn, self._host = process, agent, turn, host
        self._transcript = transcript
        self._timeouts = Timeouts(turn.timeout_s, turn.idle_timeout_s)
        self._approvals = Approvals(host, self._timeouts, transcript)
        self._progress = TurnProgress(host, transcript, turn.cwd, self._approvals.announce)
        self._transport = PipeTransport(transcript.note, self._interrupt_to_instruct)
        self._session_id = ""
        self._prompting = self._cancelled = self._ending = False
        self._moves_at_denial = -1
        self._provider = Provider()
        self._host_error: Exception | None = None

    async def run(self) -> TurnResult:
        assert self._process.pipes is not None
        await self._transport.open(*self._process.pipes)
        async with Connection(self._handle, self._transport) as connection:
            talking = asyncio.create_task(self._talk(connection))
            try:
                return await self._watch(talking)
            finally:
                await self._wind_down(talking)

    async def _watch(self, talking: asyncio.Task[TurnResult]) -> TurnResult:
        while True:
            await asyncio.wait([talking], timeout=_POLL_S)
            if self._host_error:
                raise self._host_error
            if self._host.stop_wanted():
                return TurnResult("stopped", self._progress.message)
            if talking.done():
                return talking.result()
            expiry = self._timeouts.expiry
            if self._provider.fault and (expiry or self._provider.hopeless):
                return self._faulted(self._provider.fault)
            if expiry:
                return self._expired(expiry)

    def _expired(self, expiry: Expiry) -> TurnResult:
        profile = self._agent.profile
        awaits_model = self._prompting and not self._progress.uses_a_tool
        if expiry == "idle" and awaits_model and profile and profile.retries_silently:
            said = "it fell silent while waiting for its model, as it does under a rate limit"
            return self._faulted(ProviderError("transient", said))
        return self._failed(f"The agent {Exit(expiry, 0)}.")

    async def _wind_down(self, talking: asyncio.Task[TurnResult]) -> None:
        self._ending = True
        self._approvals.withdraw()
        if self._prompting:
            self._cancel()
            await asyncio.wait([talking], timeout=_CANCEL_GRACE_S)
        talking.cancel()
        self._transport.end_input()
        await self._process_end(_EXIT_GRACE_S)

    async def _talk(self, connection: Connection) -> TurnResult:
        try:
            try:
                self._session_id = await _open_session(connection, self._agent, self._turn)
            finally:
                _put_back(self._turn)
            result = await self._work(connection)
        except RequestError as error:
            otherwise: Kind = "transient" if self._session_id else "trouble"
            fault = provider_error_of(error.code, text_at(str(error)), error.data, otherwise)
            result = self._faulted(fault)
        except ConnectionError:
            return await self._lost()
        await self._approvals.deviations_settled()
        return result

    async def _work(self, connection: Connection) -> TurnResult:
        prompt = self._turn.prompt
        while True:
            stop_reason = await self._prompt(connection, prompt)
            if self._provider.fault:
                return self._faulted(self._provider.fault)
            gave_up = stop_reason == "cancelled" or self._progress.moves == self._moves_at_denial
            wanted = self._approvals.has_instruction or (self._approvals.denied and gave_up)
            if self._ending or not wanted:
                break
            if self._approvals.fruitless_prompts >= MOST_FOLLOW_UPS:
                return self._failed("The agent kept asking for what was denied.")
            prompt = self._approvals.follow_up()
            self._transcript.note(prompt)
        if stop_reason == "end_turn":
            return TurnResult("ended", self._progress.message)
        unknown = f"The agent stopped for a reason that planrun does not know: {stop_reason!r:.80}."
        return self._failed(_CUT_SHORT.get(stop_reason, unknown))

    async def _prompt(self, connection: Connection, text: str) -> str:
        params = {"sessionId": self._session_id, "prompt": [{"type": "text", "text": text}]}
        self._prompting, self._cancelled, self._provider = True, False, Provider()
        try:
            response = await connection.send_request("session/prompt", params)
        except RequestError:
            # Some agents answer a cancel with an error.
            if not self._cancelled:
                raise
            response = {"stopReason": "cancelled"}
        finally:
            self._prompting = False
            self._progress.end_message()
        self._progress.count(response)
        return text_at(response, "stopReason")

    async def _handle(self, method: str, params: Any, is_notification: bool) -> Any:
        try:
            if is_notification:
                return self._notified(method, params)
            if method == "session/request_permission":
                return await self._asked(params)
        except Exception as error:
            # The connection would log it and go on, with the host's decision lost.
            self._host_error = error
            return CANCELLED
        raise RequestError.method_not_found(str(method))

    def _notified(self, method: str, params: Any) -> None:
        if self._provider.take(params) and (fault := self._provider.fault):
            self._transcript.note(f"The agent's provider failed: {fault.said}")
            self._progress.show(f"waiting for its provider: {fault.said}")
        elif method == "session/update":
            self._timeouts.heard()
            moves = self._progress.moves
            if self._session_id:
                self._progress.take(at(params, "update"))
            if self._progress.moves != moves:
                self._provider.recovered()

    async def _asked(self, params: Any) -> Any:
        self._timeouts.heard()
        self._provider.recovered()
        if self._cancelled:
            return CANCELLED
        request = self._progress.asks(at(params, "toolCall"))
        answer = await self._approvals.answer(request, params)
        self._moves_at_denial = self._progress.moves if self._approvals.last_was_denied else -1
        return answer

    def _interrupt_to_instruct(self) -> None:
        """Cancels the prompt, or the agent would work around a denial unadvised."""
        if self._prompting and self._approvals.has_instruction and not self._approvals.pending:
            self._cancel()

    def _cancel(self) -> None:
        if not self._cancelled:
            self._cancelled = True
            params = {"sessionId": self._session_id}
            self._transport.write({"jsonrpc": "2.0", "method": "session/cancel", "params": params})

    async def _lost(self) -> TurnResult:
        with self._timeouts.held():
            await self._process_end(_EXIT_RECORD_S)
        ended = self._process.exit
        if ended and ended.reason == "stopped":
            return TurnResult("stopped", self._progress.message)
        how = str(ended or "closed its output")
        if self._session_id:
            return self._failed(f"The agent {how} in the middle of its turn.")
        output = printable(self._process.tail("output.log", 2000)).strip()
        profile = self._agent.profile
        if ended and ended.reason == "not-started":
            mend = f"Install it with `{profile.install}`" if profile else "Mend its `command`"
            said = f"`{self._agent.command[0]}` {how}. {mend}"
        else:
            said = f"it {how} before it opened a session. {one_line(output[-140:], 140)}".strip()
        return self._faulted(ProviderError("trouble", said, output))

    async def _process_end(self, timeout_s: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout_s):
                while self._process.alive:
                    await asyncio.sleep(0.01)

    def _faulted(self, fault: ProviderError) -> TurnResult:
        if block := fault.block(self._agent):
            return TurnResult("blocked", self._progress.message, block.reason, block)
        return self._failed(f"The agent failed: {one_line(fault.said, 300)}")

    def _failed(self, reason: str) -> TurnResult:
        return TurnResult("failed", self._progress.message, reason)
