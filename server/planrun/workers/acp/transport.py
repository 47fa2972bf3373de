"""The agent's pipes as a transport for `acp`, whose own would hold a line of any length."""

import asyncio
import json
from collections.abc import Callable
from typing import IO, Any

LONGEST_LINE_BYTES = 16_000_000
_MOST_UNSENT_BYTES = 64_000_000


class PipeTransport:
    def __init__(self, note: Callable[[str], None], replied: Callable[[], None]) -> None:
        """`replied` is called just after each answer to a request of the agent's."""
        self._note, self._replied = note, replied
        self._reader = asyncio.StreamReader(limit=LONGEST_LINE_BYTES)

    async def open(self, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        loop = asyncio.get_running_loop()
        protocol = asyncio.StreamReaderProtocol(self._reader)
        self._incoming, _ = await loop.connect_read_pipe(lambda: protocol, stdout)
        self._outgoing, _ = await loop.connect_write_pipe(asyncio.Protocol, stdin)

    def write(self, message: dict[str, Any]) -> None:
        """Never waits, so an agent that has stopped reading cannot hold up its own stop."""
        if self._outgoing.get_write_buffer_size() > _MOST_UNSENT_BYTES:
            self._hang_up()
        if not self._outgoing.is_closing():
            self._outgoing.write(json.dumps(message).encode() + b"\n")

    async def send(self, message: dict[str, Any]) -> None:
        self.write(message)
        if "method" not in message:
            self._replied()

    async def receive(self) -> dict[str, Any] | None:
        while line := await self._line():
            # Lets the last message be handled first, and the clocks be watched during a flood.
            await asyncio.sleep(0)
            try:
                message = json.loads(line)
            except (ValueError, RecursionError):
                message = None
            if isinstance(message, dict) and isinstance(message.get("error") or {}, dict):
                return message
            if line.strip():
                self._note(f"Not a protocol message: {line[:200].decode(errors='replace')}")
        return None

    async def close(self) -> None:
        self._hang_up()
        self._incoming.close()

    def end_input(self) -> None:
        self._outgoing.close()

    def _hang_up(self) -> None:
        if self._outgoing.get_write_buffer_size():
            self._outgoing.abort()
        self._outgoing.close()

    async def _line(self) -> bytes:
        overlong = False
        while True:
            try:
                line = await self._reader.readuntil(b"\n")
            except asyncio.IncompleteReadError as end:
                return b"" if overlong else end.partial
            except asyncio.LimitOverrunError as overrun:
                await self._reader.readexactly(overrun.consumed)
                overlong = True
                continue
            if not overlong:
                return line
            self._note(f"A message of over {LONGEST_LINE_BYTES:,} bytes was dropped.")
            overlong = False
