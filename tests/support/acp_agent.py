"""A scripted ACP agent that starts quickly: `python acp_agent.py SCRIPT.json`.

The script is a list of steps, or an object of such lists. Its keys are tried in the order
`ROLE:TASK:ATTEMPT`, `ROLE:TASK`, `ROLE`, `*`; a review with no key of its own passes. In any
string, `$PLANRUN_...` and `$OUT` are taken from the environment. The steps:

    {"say": TEXT}                       a piece of its message
    {"report": {...}}                   a planrun-report block
    {"run": COMMAND}                    asks, and runs it if allowed
    {"edit": PATH, "text": TEXT}        asks, and writes it if allowed
    {"ask": TOOL_CALL}                  asks about any other tool call
    {"together": [STEP, ...]}           asks for all of them before it hears any answer
    {"sh": COMMAND}                     runs it unasked
    {"usage": [IN, OUT], "cost": USD}   the cost at once, the tokens when the prompt ends
    {"update": {...}}, {"send": {...}}  any session update; any JSON-RPC message
    {"raw": TEXT, "times": N}           anything at all, on stdout
    {"error": CODE, "message": TEXT, "data": {...}}
    {"stop": REASON}                    ends this prompt; the next goes on from the next step
    {"hang": true}                      waits for a cancel; "deaf" ignores even that
    {"exit": CODE}

A step that asks may add `"if_denied": [STEP, ...]`. A cancel ends the prompt after that step.
Asked for a report that it did not give, it says nothing.
With `$OUT` set, prompts are appended to `$OUT/prompt-ROLE-TASK-ATTEMPT`, and every message that it
receives to `$OUT/received-ROLE-TASK-ATTEMPT`, which it makes as soon as it has started.
"""

import json
import os
import queue
import re
import subprocess
import sys
import threading

PASSING_REVIEW = [{"report": {"commit": "$PLANRUN_COMMIT", "findings": []}}]
ASKS_FOR_A_REPORT = "ended without your report"
WHO = [os.environ.get(f"PLANRUN_{name}", "") for name in ("ROLE", "TASK", "ATTEMPT")]
KINDS = ("allow_always", "allow_once", "reject_always", "reject_once")


def command_for(script, path):
    """Writes `script` to `path`, and gives the command that plays it."""
    path.write_text(json.dumps(script))
    return [sys.executable, "-I", "-S", __file__, str(path)]


def steps_in(script):
    keyed = script if isinstance(script, dict) else {"*": script}
    for length in (3, 2, 1):
        if (key := ":".join(WHO[:length])) in keyed:
            return keyed[key]
    return PASSING_REVIEW if os.environ.get("PLANRUN_COMMIT") else keyed.get("*", [])


def record(name, text):
    if "OUT" in os.environ:
        with open(os.path.join(os.environ["OUT"], "-".join([name, *WHO])), "a") as file:
            file.write(text)


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def update(kind, /, **fields):
    send(
        method="session/update",
        params={"sessionId": "s", "update": {"sessionUpdate": kind, **fields}},
    )


def say(text):
    update("agent_message_chunk", content={"type": "text", "text": text})


class ScriptedAgent:
    def __init__(self, steps):
        self.steps = list(steps)
        self.requests, self.answers = queue.Queue(), queue.Queue()
        self.cancelled = threading.Event()
        self.calls = 0
        self.deaf = False

    def listen(self):
        for line in sys.stdin:
            record("received", line)
            message = json.loads(line)
            if message.get("method") == "session/cancel":
                self.cancelled.set()
            elif "method" in message:
                self.cancelled.clear()
                self.requests.put(message)
            else:
                self.answers.put(message)
        if not self.deaf:
            os._exit(0)

    def serve(self):
        record("received", "")
        threading.Thread(target=self.listen, daemon=True).start()
        model = {"id": "llm", "name": "Model", "category": "model", "type": "select"}
        results = {
            "initialize": {"protocolVersion": 1},
            "session/new": {"sessionId": "s", "configOptions": [model]},
        }
        while request := self.requests.get():
            if request["method"] == "session/prompt" and ASKS_FOR_A_REPORT in str(request):
                send(id=request["id"], result={"stopReason": "end_turn"})
            elif request["method"] == "session/prompt":
                record("prompt", request["params"]["prompt"][0]["text"] + "\n")
                send(id=request["id"], **self.play())
            else:
                send(id=request.get("id"), result=results.get(request["method"], {}))

    def play(self):
        result = {"stopReason": "end_turn"}
        while self.steps and not self.cancelled.is_set():
            step = self.steps.pop(0)
            if "error" in step:
                error = {"code": step["error"], "message": step.get("message", "Error")}
                return {"error": {**error, "data": step.get("data")}}
            if "stop" in step:
                return {"result": {**result, "stopReason": step["stop"]}}
            if "usage" in step:
                read, written = step["usage"]
                tokens = {"inputTokens": read, "outputTokens": written}
                result["usage"] = {**tokens, "totalTokens": read + written}
            self.act(step)
        if self.cancelled.is_set():
            result["stopReason"] = "cancelled"
        return {"result": result}

    def act(self, step):
        match step:
            case {"say": text}:
                say(text)
            case {"report": report}:
                say(f"\n```planrun-report\n{json.dumps(report)}\n```\n")
            case {"run": _} | {"edit": _} | {"ask": _}:
                self.ask([step])
            case {"together": steps}:
                self.ask(steps)
            case {"sh": command}:
                subprocess.run(command, shell=True, stdin=subprocess.DEVNULL, stdout=sys.stderr)
            case {"cost": amount}:
                update("usage_update", used=0, size=1, cost={"amount": amount, "currency": "USD"})
            case {"update": fields}:
                send(method="session/update", params={"sessionId": "s", "update": fields})
            case {"send": message}:
                send(**message)
            case {"raw": text}:
                print(text * step.get("times", 1), flush=True)
            case {"hang": how}:
                self.deaf = how == "deaf"
                (threading.Event() if self.deaf else self.cancelled).wait()
            case {"exit": code}:
                os._exit(code)

    def ask(self, steps):
        waiting = {}
        for step in steps:
            self.calls += 1
            waiting[call_id := f"call-{self.calls}"] = step
            update("tool_call", toolCallId=call_id, status="pending", **described(step))
            options = [{"optionId": kind, "name": kind, "kind": kind} for kind in KINDS]
            params = {"sessionId": "s", "toolCall": {"toolCallId": call_id}, "options": options}
            send(id=call_id, method="session/request_permission", params=params)
        while waiting:
            answer = self.answers.get()
            if (step := waiting.pop(answer["id"], None)) is None:
                continue
            allowed = answer["result"]["outcome"].get("optionId", "").startswith("allow")
            output = perform(step) if allowed else "denied"
            update(
                "tool_call_update",
                toolCallId=answer["id"],
                status="completed" if allowed else "failed",
                content=[{"type": "content", "content": {"type": "text", "text": output}}],
            )
            if not allowed:
                self.steps[:0] = step.get("if_denied", [])


def described(step):
    if "run" in step:
        return {"title": step["run"], "kind": "execute", "rawInput": {"command": step["run"]}}
    if "edit" in step:
        path = os.path.join(os.getcwd(), step["edit"])
        change = {"type": "diff", "path": path, "oldText": None, "newText": step["text"]}
        return {"title": f"Write {step['edit']}", "kind": "edit", "content": [change]}
    return step["ask"]


def perform(step):
    if "run" in step:
        done = subprocess.run(
            step["run"], shell=True, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        return done.stdout + done.stderr
    if "edit" in step:
        os.makedirs(os.path.dirname(step["edit"]) or ".", exist_ok=True)
        with open(step["edit"], "w") as file:
            file.write(step["text"])
    return ""


if __name__ == "__main__":
    with open(sys.argv[1]) as script_file:
        chosen = json.dumps(steps_in(json.load(script_file)))
    filled = re.sub(
        r"\$(PLANRUN_[A-Z]+|OUT)\b",
        lambda name: json.dumps(os.environ.get(name[1], ""))[1:-1],
        chosen,
    )
    ScriptedAgent(json.loads(filled)).serve()
