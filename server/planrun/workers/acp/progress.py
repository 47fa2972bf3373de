"""Follows what the agent says and does, for the transcript and for those who watch."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from planrun.workers.acp.fields import at, list_at, number_at, one_line, text_at
from planrun.workers.acp.tool_calls import ToolCall, merge, output_of, request_for
from planrun.workers.acp.transcript import Transcript, printable
from planrun.workers.acp.types import DEVIATION_MARK, Host, Usage
from planrun.workers.permissions.rules import ToolRequest
from planrun.workers.process.supervisor import KEPT_MESSAGE_BYTES
from planrun.workers.process.terminal import drawn

_LONGEST_ACTIVITY = 100
_LONGEST_LINE = 2000
_VERBS = {"edit": "editing", "read": "reading"}


class TurnProgress:
    def __init__(
        self, host: Host, transcript: Transcript, lane: Path, announce: Callable[[str], None]
    ) -> None:
        self._host, self._transcript, self._lane, self._announce = host, transcript, lane, announce
        self._open_calls: dict[str, ToolCall] = {}
        self.moves = 0
        """Counts what it has said and begun, to tell whether it went on after a denial."""
        self._message = bytearray()
        self._message_over = False
        self._message_id: Any = None
        self._line = self._activity = self._step = ""
        self._last_call: object = None
        self._usage = Usage()

    @property
    def message(self) -> str:
        """The agent's last message."""
        return self._message.decode(errors="replace")

    @property
    def uses_a_tool(self) -> bool:
        return bool(self._open_calls)

    def take(self, update: Any) -> None:
        match at(update, "sessionUpdate"):
            case "agent_message_chunk":
                self._said(text_at(update, "content", "text"), at(update, "messageId"))
                # Qwen counts each request here, and nothing when the prompt ends.
                self.count(at(update, "_meta"))
            case "agent_thought_chunk":
                self._transcript.stream("thinking", text_at(update, "content", "text"))
                self.show("thinking")
            case "tool_call":
                self.moves += 1
                self.end_message()
                self._tool(update)
            case "tool_call_update":
                self._tool(update)
            case "plan":
                self._planned(list_at(update, "entries"))
            case "usage_update" if at(update, "cost", "currency") == "USD":
                self._report(self._usage._replace(cost_usd=number_at(update, "cost", "amount")))

    def asks(self, update: Any) -> ToolRequest:
        self.end_message()
        call = merge(self._open_calls, update)
        self._begun(call)
        return request_for(call)

    def count(self, holder: Any) -> None:
        """Adds the tokens that a message's `usage` field reports."""
        usage = at(holder, "usage")
        keys = ("inputTokens", "cachedReadTokens", "cachedWriteTokens")
        read = sum(number_at(usage, key) or 0 for key in keys)
        written = number_at(usage, "outputTokens") or 0
        if read or written:
            input_tokens = (self._usage.input_tokens or 0) + int(read)
            output_tokens = (self._usage.output_tokens or 0) + int(written)
            self._report(Usage(input_tokens, output_tokens, self._usage.cost_usd))

    def end_message(self) -> None:
        self._message_over = True
        self._end_line()

    def show(self, doing: str) -> None:
        doing = doing.replace(f"{self._lane}/", "")
        text = one_line(printable(" · ".join(filter(None, (self._step, doing)))), _LONGEST_ACTIVITY)
        if text and text != self._activity:
            self._activity = text
            self._host.activity(text)

    def _said(self, text: str, message_id: Any) -> None:
        if not text:
            return
        if message_id != self._message_id:
            self._message_id = message_id
            self._end_line()
            self._message += b"\n\n" if self._message else b""
        if self._message_over and text.strip():
            self._message.clear()
            self._message_over = False
        self.moves += 1
        self._message += text.encode()
        del self._message[:-KEPT_MESSAGE_BYTES]
        self._transcript.stream("agent", text)
        for number, piece in enumerate(text.split("\n")):
            if number:
                self._end_line()
            self._line = (self._line + piece)[:_LONGEST_LINE]

    def _end_line(self) -> None:
        line, self._line = self._line.strip(), ""
        if line.startswith(DEVIATION_MARK) and (text := line[len(DEVIATION_MARK) :].strip()):
            self._announce(printable(text))

    def _tool(self, update: Any) -> None:
        call = merge(self._open_calls, update)
        status = text_at(update, "status")
        # A pending call that is still being streamed has a placeholder for a title.
        known = at(call, "rawInput", "command") or call.get("kind") != "execute"
        ready = status == "in_progress" or (known and call.get("rawInput"))
        over = status in ("completed", "failed")
        if (over and at(update, "sessionUpdate") == "tool_call") or (ready and not over):
            self._begun(call)
        if over:
            self._transcript.entry(status, drawn(output_of(call)) or _doing(call, self._lane))

    def _begun(self, call: ToolCall) -> None:
        doing = _doing(call, self._lane)
        if (seen := (call.get("toolCallId"), doing)) != self._last_call:
            self._last_call = seen
            self._transcript.entry("tool", doing)
            self.show(doing)

    def _planned(self, entries: list[Any]) -> None:
        marks = {"completed": "x", "in_progress": ">"}
        steps = [(marks.get(text_at(e, "status"), " "), text_at(e, "content")) for e in entries]
        self._transcript.entry("steps", "\n".join(f"({mark}) {text}" for mark, text in steps))
        now = next((index for index, (mark, _) in enumerate(steps) if mark == ">"), None)
        self._step = "" if now is None else f"{now + 1}/{len(steps)} {one_line(steps[now][1], 40)}"
        self.show("")

    def _report(self, usage: Usage) -> None:
        if usage != self._usage:
            self._usage = usage
            self._host.usage(usage)


def _doing(call: ToolCall, lane: Path) -> str:
    request = request_for(call, with_diff=False)
    if request.command:
        return f"$ {request.command}"
    if request.paths and request.kind in _VERBS:
        # An agent may name one file twice, by its full path and from the lane.
        files = {lane / path: path for path in request.paths}
        return f"{_VERBS[request.kind]} {', '.join(files.values())}"
    return request.title
