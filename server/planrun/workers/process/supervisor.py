"""Runs one command, outlives the controller if need be, and leaves proof of how it ended.

It runs in an isolated Python, so it may import only the standard library. It is given a folder
that holds `spec.json` and `input`, and writes there:

- `identity.json`, before it starts anything. If that file exists already it does nothing, so one
  folder never runs its command twice.
- `output.log`: both streams, the middle cut out past the limit. `message`: the end of stdout.
- `exit.json`, once the command and all its descendants are gone.

SIGTERM stops the command. SIGUSR1 freezes it, and SIGUSR2 lets it go on.
"""

import ctypes
import json
import os
import select
import signal
import sys
import time

from planrun.flush import flush, flush_path
from planrun.workers.process.capped_log import CappedLog, append
from planrun.workers.process.child import Child
from planrun.workers.process.identity import (
    Identity,
    descendants,
    identify,
    is_alive,
    is_in_session,
    send,
)
from planrun.workers.process.marker import is_marked

KEPT_OUTPUT_BYTES = 9_000_000
KEPT_MESSAGE_BYTES = 1_000_000
_GRACE_S = 3.0
_PR_SET_CHILD_SUBREAPER = 36


def publish(folder: str, name: str, value: object) -> bool:
    """Writes a file whole and durably, unless it exists. Says whether this call wrote it."""
    scratch = os.path.join(folder, f".{name}.{os.getpid()}")
    with open(scratch, "w") as file:
        file.write(json.dumps(value))
        file.flush()
        flush(file.fileno())
    try:
        os.link(scratch, os.path.join(folder, name))
    except FileExistsError:
        return False
    finally:
        os.unlink(scratch)
    flush_path(folder)
    return True


class Supervisor:
    def __init__(self, folder: str, is_subreaper: bool) -> None:
        self._folder, self._is_subreaper = folder, is_subreaper
        self._last_found: dict[object, Identity] = {}
        """The command's processes by pid, as of the last look."""
        with open(os.path.join(folder, "spec.json")) as file:
            self._spec = json.load(file)
        self._output = CappedLog(os.path.join(folder, "output.log"), KEPT_OUTPUT_BYTES)
        self._message, self._first_words = bytearray(), b""
        self._pipes: dict[int, bool] = {}
        """By descriptor: whether it is the command's stdout."""
        self._child, self._worker = Child(self._spec["confinement"]), 0
        self._code: int | None = None
        self._frozen_at: float | None = None
        self._started_at = self._heard_at = time.monotonic()
        self._signals, wakeup = os.pipe()
        os.set_blocking(wakeup, False)
        signal.set_wakeup_fd(wakeup, warn_on_full_buffer=False)
        # By name, since Windows lacks most of them and must still be able to import this.
        for name in ("SIGCHLD", "SIGTERM", "SIGHUP", "SIGUSR1", "SIGUSR2"):
            signal.signal(getattr(signal, name), lambda *_: None)

    def run(self, env: dict[str, str]) -> None:
        if not publish(self._folder, "identity.json", identify(os.getpid())):
            return
        # The command is looked for on this process's PATH.
        os.environ.clear()
        os.environ.update(env)
        try:
            self._spawn()
        except (OSError, ValueError) as error:
            self._output.write(f"{error}\n".encode(errors="replace"))
            reason, self._code = "not-started", 127
        else:
            reason = self._watch()
            self._end_descendants()
            if reason == "exited" and self._child.never_began(self._code, self._first_words):
                reason = "not-started"
        self._child.clear_up()
        self._output.close()
        append(os.path.join(self._folder, "message"), bytes(self._message))
        publish(self._folder, "exit.json", {"reason": reason, "code": self._code})

    def _spawn(self) -> None:
        os.chdir(self._spec["cwd"])
        streams: dict[str, int] = {}
        # A relayed command speaks to the controller over the supervisor's own stdin and stdout.
        if not self._spec["relay"]:
            streams["stdin"] = os.open(os.path.join(self._folder, "input"), os.O_RDONLY)
        has_one_pipe = self._spec["relay"] or self._spec["one_stream"]
        for name in ("stderr",) if has_one_pipe else ("stdout", "stderr"):
            read_end, streams[name] = os.pipe()
            self._pipes[read_end] = name == "stdout"
        if self._spec["one_stream"]:
            streams["stdout"] = os.dup(streams["stderr"])
        self._worker = self._child.start(self._spec["argv"], streams)
        for descriptor in (*streams.values(), 0, 1):
            os.close(descriptor)

    def _watch(self) -> str:
        while self._code is None:
            deadline, reason = self._next_deadline()
            if deadline <= time.monotonic():
                return reason
            received = self._wait(deadline - time.monotonic())
            self._reap()
            for number in received if self._code is None else ():
                if number in (signal.SIGTERM, signal.SIGHUP):
                    return "stopped"
                if number in (signal.SIGUSR1, signal.SIGUSR2):
                    self._freeze(number == signal.SIGUSR1)
        return "exited"

    def _next_deadline(self) -> tuple[float, str]:
        limits = (
            ("timeout", self._started_at, self._spec["timeout_s"]),
            ("idle", self._heard_at, self._spec["idle_timeout_s"]),
        )
        due = [(since + limit, reason) for reason, since, limit in limits if limit]
        return min(due) if due and self._frozen_at is None else (float("inf"), "")

    def _wait(self, timeout_s: float) -> bytes:
        """Takes in any output, and gives the signals that came."""
        timeout_s = min(max(timeout_s, 0), 3600)
        ready, _, _ = select.select([self._signals, *self._pipes], [], [], timeout_s)
        for descriptor in ready:
            if descriptor != self._signals:
                self._read(descriptor)
        return os.read(self._signals, 256) if self._signals in ready else b""

    def _read(self, descriptor: int) -> None:
        if data := os.read(descriptor, 1 << 16):
            self._heard_at = time.monotonic()
            self._output.write(data)
            self._first_words = self._first_words or data
            if self._pipes[descriptor]:
                self._message += data
                del self._message[:-KEPT_MESSAGE_BYTES]
        else:
            del self._pipes[descriptor]

    def _reap(self) -> bool:
        """Collects the children that have ended. Says whether any is left."""
        while True:
            try:
                pid, status = os.waitpid(-1, os.WNOHANG)
            except ChildProcessError:
                return False
            if pid == 0:
                return True
            if pid == self._worker:
                self._code = os.waitstatus_to_exitcode(status)

    def _freeze(self, frozen: bool) -> None:
        if frozen == (self._frozen_at is not None):
            return
        if self._frozen_at is None:
            self._frozen_at = time.monotonic()
            # The second pass catches a child that was forked during the first.
            self._signal_all(signal.SIGSTOP)
            self._signal_all(signal.SIGSTOP)
            publish(self._folder, "frozen", True)
        else:
            self._heard_at = time.monotonic()
            self._started_at += self._heard_at - self._frozen_at
            self._frozen_at = None
            os.unlink(os.path.join(self._folder, "frozen"))
            self._signal_all(signal.SIGCONT)

    def _signal_all(self, *numbers: int) -> bool:
        living = descendants(os.getpid(), None if self._is_subreaper else self._is_stray)
        self._last_found = {identity["pid"]: identity for identity in living}
        for identity in living:
            for number in numbers:
                send(identity, number)
        return bool(living)

    def _is_stray(self, pid: int) -> bool:
        """Whether a process is the command's, even if it is an orphan that init has adopted."""
        return (
            is_in_session(pid, os.getpid())
            or is_marked(pid, self._folder)
            or is_alive(self._last_found.get(pid, {}))
        )

    def _end_descendants(self) -> None:
        def any_left() -> bool:
            if self._is_subreaper:
                return self._reap()
            # The second look catches a child whose parent forked it and ended during the first.
            return self._reap() or self._signal_all() or self._signal_all()

        if any_left():
            self._signal_all(signal.SIGTERM, signal.SIGCONT)
            patience_ends = time.monotonic() + _GRACE_S
            while any_left():
                if time.monotonic() > patience_ends:
                    self._signal_all(signal.SIGKILL)
                self._wait(0.05)
        while self._pipes and (ready := select.select(list(self._pipes), [], [], 0)[0]):
            self._read(ready[0])


def main(orders: int) -> None:
    """Reads a folder and the command's environment, as JSON, from the descriptor `orders`.

    That stays open until this process ends, which is how its starter learns of the end.
    """
    os.set_inheritable(orders, False)
    os.setsid()
    with open(orders, closefd=False) as given:
        folder, env = json.load(given)
    Supervisor(folder, _become_subreaper()).run(env)


def _become_subreaper() -> bool:
    """Has orphans come back to this process, even after setsid. False if the system cannot."""
    if sys.platform != "linux":
        return False
    return bool(ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0)
