"""Runs a command under a time limit, and writes nothing down. Standard library only.

A supervisor would store the arguments and the input, which here hold tokens. The limit is kept by
a process of its own, so that it holds even if the caller is killed.
"""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from planrun.workers.process import identity
from planrun.workers.process.marker import MARKER, is_marked

Ending = int | Literal["timeout", "not-started", "lost"]
"""A number is the exit code, or the negative of the signal that killed it."""

_POLL_S = 0.1


def run_limited(argv: Sequence[str], text: str, cwd: Path, limit_s: float) -> Ending:
    """Gives it `text` on stdin, and drops its output. Returns once all that it started is gone."""
    try:
        keeper = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=json.dumps([list(argv), text, str(cwd), limit_s]).encode(),
            stdout=subprocess.PIPE,
            cwd="/",
            start_new_session=True,
            check=False,
        )
    except OSError:
        return "not-started"
    ending: Ending = json.loads(keeper.stdout) if keeper.stdout else "lost"
    return ending


def _keep_limit(argv: list[str], text: str, cwd: str, limit_s: float) -> Ending:
    own, mark, deadline = os.getpid(), os.urandom(8).hex(), time.monotonic() + limit_s

    def survivors() -> list[identity.Identity]:
        return identity.descendants(
            own, lambda pid: identity.is_in_session(pid, own) or is_marked(pid, mark)
        )

    try:
        command = subprocess.Popen(
            argv,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=cwd,
            env={**os.environ, MARKER: mark},
            process_group=0,
        )
    except (OSError, ValueError):
        return "not-started"
    with suppress(subprocess.TimeoutExpired):
        command.communicate(text.encode(), timeout=limit_s)
    code = command.poll()
    # It may have left the work to a process in the background, as `sendmail` does.
    while (left := survivors()) and time.monotonic() < deadline:
        time.sleep(_POLL_S)
    # The group's end also reaches what has been forked since that look.
    if code is None:
        with suppress(OSError):
            os.killpg(command.pid, signal.SIGKILL)
    for process in left:
        identity.send(process, signal.SIGKILL)
    return "timeout" if code is None else code


if __name__ == "__main__":
    ended = json.dumps(_keep_limit(*json.load(sys.stdin)))
    with suppress(BrokenPipeError):
        os.write(1, ended.encode())
