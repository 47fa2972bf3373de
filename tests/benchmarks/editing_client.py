"""The least of an editor, so that the clock sees the server and not the client."""

import json
import queue
import random
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

import psutil

_PATIENCE_S = 120
_ASK_AGAIN_S = 3
_CALM_S = 0.25
"""Some time is added by chance, or every edit would meet a polling server at the same moment."""
_INCREMENTAL = 2
_CAPABILITIES = {
    "workspace": {"applyEdit": False},
    "textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}},
}


@dataclass(frozen=True)
class Arrival:
    at: float
    """By `time.time`, which is the journal's clock too. Taken before the message is decoded."""
    message: dict


class Client:
    """One language server with one file open."""

    def __init__(self, command, path, env):
        self.uri, self.version = path.as_uri(), 1
        self.lines = path.read_text().splitlines(keepends=True)
        self._ids, self._arrivals = count(1), queue.SimpleQueue()
        self._server = subprocess.Popen(
            command,
            cwd=path.parent,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.process = psutil.Process(self._server.pid)
        threading.Thread(target=self._read, daemon=True).start()
        folder = path.parent.as_uri()
        started = self.ask(
            "initialize",
            processId=None,
            rootUri=folder,
            workspaceFolders=[{"uri": folder, "name": "project"}],
            capabilities=_CAPABILITIES,
            initializationOptions={"richClient": True},
        )
        sync = started.message["result"]["capabilities"]["textDocumentSync"]
        self._takes_ranges = sync["change"] == _INCREMENTAL
        self.tell("initialized")
        opened = {"uri": self.uri, "languageId": "markdown", "version": 1}
        self.tell("textDocument/didOpen", textDocument={**opened, "text": "".join(self.lines)})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.kill()
        self._server.wait()
        with suppress(BrokenPipeError):
            self._server.stdin.close()

    def settle(self):
        """Waits out what the last edit set off, so that the next is timed by itself."""
        while self.process.cpu_percent(_CALM_S + random.uniform(0, 0.05)) > 10:
            continue

    def replace_lines(self, first, stop, lines):
        """Sends the edit in the form that the server asked for. Gives the time when it was sent."""
        self.lines[first:stop] = lines
        self.version += 1
        change = {"text": "".join(lines if self._takes_ranges else self.lines)}
        if self._takes_ranges:
            start, end = ({"line": line, "character": 0} for line in (first, stop))
            change["range"] = {"start": start, "end": end}
        target = {"uri": self.uri, "version": self.version}
        return self.tell("textDocument/didChange", textDocument=target, contentChanges=[change])

    def tell(self, method, **params):
        return self._send({"method": method, "params": params})

    def request(self, method, **params):
        """Gives a test that knows the reply."""
        number = next(self._ids)
        self._send({"id": number, "method": method, "params": params})
        return lambda message: message.get("id") == number and "method" not in message

    def ask(self, method, **params):
        """marksman never answers a request that has waited five seconds, so it is asked again."""
        asked = []
        for _ in range(_PATIENCE_S // _ASK_AGAIN_S):
            asked.append(self.request(method, **params))
            with suppress(queue.Empty):
                return self.wait_for(lambda m: any(t(m) for t in asked), silence_s=_ASK_AGAIN_S)[0]
        raise TimeoutError(f"no answer to {method} in {_PATIENCE_S} seconds")

    def wait_for(self, *tests, silence_s=_PATIENCE_S):
        """The first message that passes each test, in whatever order they come."""
        found = {}
        while len(found) < len(tests):
            at, body = self._arrivals.get(timeout=silence_s)
            assert body, "the server ended"
            message = json.loads(body)
            assert "error" not in message, message
            if "id" in message and "method" in message:
                self._send({"id": message["id"], "result": None})
            for test in tests:
                if test not in found and test(message):
                    found[test] = Arrival(at, message)
        return [found[test] for test in tests]

    def _send(self, message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        sent_at = time.time()
        self._server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._server.stdin.flush()
        return sent_at

    def _read(self):
        stream, length = self._server.stdout, 0
        with stream:
            for header in stream:
                if header.lower().startswith(b"content-length:"):
                    length = int(header.partition(b":")[2])
                elif not header.strip():
                    body = stream.read(length)
                    self._arrivals.put((time.time(), body))
        self._arrivals.put((time.time(), b""))
