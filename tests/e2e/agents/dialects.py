"""One step of a script, as each provider's API would stream it to its agent."""

import json
from functools import partial

INPUT_TOKENS, OUTPUT_TOKENS = 100, 10


def anthropic(step, call_id):
    if "say" in step:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step["say"]}
    else:
        name, given = _call(
            step,
            run=lambda command: ("Bash", {"command": command}),
            edit=lambda path, text: ("Write", {"file_path": path, "content": text}),
            read=lambda path: ("Read", {"file_path": path}),
        )
        block = {"type": "tool_use", "id": call_id, "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(given)}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": 0}
    message = {"id": f"m{call_id}", "type": "message", "role": "assistant", "content": []}
    return [
        {"type": "message_start", "message": {**message, "model": "scripted", "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "end_turn" if "say" in step else "tool_use"},
            "usage": {"output_tokens": OUTPUT_TOKENS},
        },
        {"type": "message_stop"},
    ]


def responses(step, call_id):
    streamed = []
    if "say" in step:
        item = {"type": "message", "role": "assistant", "id": call_id, "content": []}
        streamed = [
            {"type": "response.output_item.added", "item": item},
            {"type": "response.output_text.delta", "item_id": call_id, "delta": step["say"]},
        ]
        item = {**item, "content": [{"type": "output_text", "text": step["say"]}]}
    elif "unasked" in step:
        given = json.dumps({"cmd": step["unasked"]})
        item = {"type": "function_call", "name": "exec_command", "arguments": given}
    elif "edit" in step:
        lines = "".join(f"+{line}\n" for line in step["text"].splitlines())
        patch = f"*** Begin Patch\n*** Add File: {step['edit']}\n{lines}*** End Patch\n"
        item = {"type": "custom_tool_call", "name": "apply_patch", "input": patch}
    else:
        # A model asks to leave Codex's read-only sandbox for any command that writes.
        escalated = {"sandbox_permissions": "require_escalated", "justification": "It writes."}
        name, given = _call(
            step,
            run=lambda cmd: ("exec_command", {"cmd": cmd, **escalated}),
            read=lambda path: ("exec_command", {"cmd": f"cat {path}"}),
        )
        item = {"type": "function_call", "name": name, "arguments": json.dumps(given)}
    usage = {
        "input_tokens": INPUT_TOKENS,
        "output_tokens": OUTPUT_TOKENS,
        "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
    }
    return [
        {"type": "response.created", "response": {"id": f"r{call_id}"}},
        *streamed,
        {"type": "response.output_item.done", "item": {**item, "call_id": call_id}},
        {"type": "response.completed", "response": {"id": f"r{call_id}", "usage": usage}},
    ]


_OPENCODE_TOOLS = {
    "run": lambda command: ("bash", {"command": command, "description": "Run it"}),
    "edit": lambda path, text: ("write", {"filePath": path, "content": text}),
    "read": lambda path: ("read", {"filePath": path}),
}
_GEMINI_TOOLS = {
    "run": lambda command: ("run_shell_command", {"command": command}),
    "edit": lambda path, text: ("write_file", {"file_path": path, "content": text}),
    "read": lambda path: ("read_file", {"file_path": path}),
}


def gemini(step, call_id):
    if "say" in step:
        part = {"text": step["say"]}
    else:
        name, given = _call(step, **_GEMINI_TOOLS)
        part = {"functionCall": {"id": call_id, "name": name, "args": given}}
    usage = {"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return [{"candidates": [candidate], "usageMetadata": usage}]


def chat(step, call_id, tools=_OPENCODE_TOOLS):
    if "say" in step:
        delta = {"content": step["say"]}
    else:
        name, given = _call(step, **tools)
        function = {"name": name, "arguments": json.dumps(given)}
        delta = {
            "tool_calls": [{"index": 0, "id": call_id, "type": "function", "function": function}]
        }
    chunk = {"id": f"c{call_id}", "object": "chat.completion.chunk", "model": "scripted"}
    last = {"index": 0, "delta": {}, "finish_reason": "stop" if "say" in step else "tool_calls"}
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    return [
        {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        {**chunk, "choices": [last], "usage": usage},
    ]


def error(status):
    kind, message = {
        401: ("authentication_error", "Incorrect API key provided."),
        429: ("rate_limit_error", "Rate limit reached for requests."),
    }.get(status, ("api_error", "Something broke."))
    return {"type": "error", "error": {"type": kind, "message": message}}


def _call(step, run, read, edit=None):
    if "read" in step:
        return read(step["read"])
    if "run" in step:
        return run(step["run"])
    return edit(step["edit"], step["text"]) if "edit" in step else (step["tool"], step["input"])


BY_PATH = {
    "/v1/messages": anthropic,
    "/v1/responses": responses,
    "/v1/chat/completions": chat,
    "/qwen/chat/completions": partial(chat, tools=_GEMINI_TOOLS),
    "/v1beta/models/gemini-2.5-pro:streamGenerateContent": gemini,
}
