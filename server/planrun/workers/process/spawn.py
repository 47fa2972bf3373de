"""Has this process's fork server start a supervisor."""

import json
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Mapping
from pathlib import Path

import planrun

_SERVE = (
    "import sys; sys.path.append(sys.argv[1]); "
    "from planrun.workers.process.fork_server import serve; serve()"
)
_PACKAGE_ROOT = str(Path(planrun.__file__).parents[1])

_guard = threading.Lock()
_server: tuple[subprocess.Popen[bytes], socket.socket] | None = None


def start_supervisor(
    folder: Path, env: Mapping[str, str], stdin: int, stdout: int
) -> socket.socket:
    """Gives a socket that becomes readable once the supervisor has ended, or if it never began.

    The environment holds keys, so it goes over that socket and is never written down.
    """
    ours, theirs = socket.socketpair()
    with theirs:
        socket.send_fds(_requests(), [b"+"], [stdin, stdout, theirs.fileno()])
    ours.sendall(json.dumps([str(folder), dict(env)]).encode())
    ours.shutdown(socket.SHUT_WR)
    return ours


def _requests() -> socket.socket:
    """The socket to the fork server, which is started if there is none."""
    global _server
    with _guard:
        if _server is None or _server[0].poll() is not None:
            ours, theirs = socket.socketpair()
            with theirs:
                process = subprocess.Popen(
                    [sys.executable, "-I", "-S", "-X", "utf8", "-c", _SERVE, _PACKAGE_ROOT],
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    cwd="/",
                    env={key: value for key, value in os.environ.items() if key.startswith("LD_")},
                    start_new_session=True,
                )
            _server = process, ours
        return _server[1]
