"""A model that follows a script, for agents that `isolate.py` started.

A script maps `ROLE:TASK:ATTEMPT`, `ROLE:TASK`, `ROLE` or `*` to steps; a review with no key of its
own passes. A request for a missing report gets none. Each other that offers tools takes one step:

    {"say": TEXT}   {"run": COMMAND}   {"edit": PATH, "text": TEXT}   {"tool": NAME, "input": {...}}
    {"read": PATH}          {"unasked": COMMAND}, for Codex: without asking to leave its sandbox
    {"status": 429}         this request and every later one fails
    {"until": TEXT}         says that it is waiting, until a request holds that text

`$LANE` stands for the agent's working folder, and `$COMMIT` for the commit under review.
"""

import json
import selectors
import socket
import tempfile
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

from tests.e2e.agents import dialects
from tests.support.acp_agent import ASKS_FOR_A_REPORT

PORT = 8080
URL = f"http://127.0.0.1:{PORT}"
"""Each agent has a network of its own, so one port does for all."""


class ScriptedModel:
    def __init__(self):
        self.script = {}
        self.requests = []
        """The worker's role and the request's body, for each that offered tools."""
        # A socket's path is limited to about a hundred bytes, which pytest's folders can exceed.
        self._folder = tempfile.TemporaryDirectory()
        self.socket_path = Path(self._folder.name, "model")
        self._door = socket.create_server(str(self.socket_path), family=socket.AF_UNIX)
        self._closing, self._closed = socket.socketpair()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def close(self):
        self._closing.close()
        self._thread.join()
        self._folder.cleanup()

    def heard(self, text):
        return any(text in json.dumps(body) for _, body in self.requests)

    def _serve(self):
        with selectors.DefaultSelector() as selector:
            selector.register(self._door, selectors.EVENT_READ)
            selector.register(self._closed, selectors.EVENT_READ)
            while (ready := selector.select()[0][0]).fileobj is not self._closed:
                connection, address = ready.fileobj.accept()
                if ready.fileobj is self._door:
                    with connection:
                        who, [listener], *_ = socket.recv_fds(connection, 1 << 16, 1)
                    worker = _Worker(self, json.loads(who))
                    selector.register(socket.socket(fileno=listener), selectors.EVENT_READ, worker)
                else:
                    arguments = (connection, address, ready.data)
                    threading.Thread(target=_answer, args=arguments, daemon=True).start()
            for key in selector.get_map().values():
                key.fileobj.close()


class _Worker:
    """One start of an agent, and its place in the script."""

    def __init__(self, model, env):
        self._model = model
        self.ids = (f"call_{number}" for number in count())
        who = [env.get(f"PLANRUN_{name}", "") for name in ("ROLE", "TASK", "ATTEMPT")]
        keys = [":".join(who[:length]) for length in (3, 2, 1)]
        steps = model.script.get("*", [])
        if commit := env.get("PLANRUN_COMMIT"):
            report = json.dumps({"commit": commit, "findings": []})
            steps = [{"say": f"```planrun-report\n{report}\n```"}]
        self._role = who[0]
        steps = next((model.script[k] for k in keys if k in model.script), steps)
        text = json.dumps(steps).replace("$LANE", env["cwd"]).replace("$COMMIT", commit or "")
        self._steps = json.loads(text)

    def step_for(self, body):
        if not body.get("tools"):
            return {"say": "A title"}
        if ASKS_FOR_A_REPORT in json.dumps(body):
            return {"say": "Done."}
        self._model.requests.append((self._role, body))
        while self._steps and "until" in self._steps[0]:
            if self._steps[0]["until"] not in json.dumps(body):
                return {"say": "Waiting."}
            self._steps.pop(0)
        if not self._steps:
            return {"say": "Done."}
        return self._steps[0] if "status" in self._steps[0] else self._steps.pop(0)


def _answer(connection, address, worker):
    with connection, suppress(ConnectionError):
        _Handler(connection, address, worker)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not (dialect := dialects.BY_PATH.get(urlsplit(self.path).path)):
            return self._reply(404, "application/json", "{}")
        step = self.server.step_for(json.loads(body))
        if status := step.get("status"):
            return self._reply(status, "application/json", json.dumps(dialects.error(status)))
        stream = "".join(
            (f"event: {event['type']}\n" if "type" in event else "")
            + f"data: {json.dumps(event)}\n\n"
            for event in dialect(step, next(self.server.ids))
        )
        return self._reply(200, "text/event-stream", stream)

    def _reply(self, status, content_type, text):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(text.encode())))
        # Without this, opencode spends over a minute on its own retries.
        self.send_header("Retry-After-Ms", "10")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
