"""The controller's handle on a supervisor, whether it started that one or found it."""

import json
import os
import select
import shlex
import signal
import socket
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any, Literal, NamedTuple, cast

from planrun.workers.process.confinement import Confinement
from planrun.workers.process.identity import (
    is_alive,
    is_in_session,
    is_of_this_boot,
    send,
    session_of,
    start_time,
)
from planrun.workers.process.machine import is_this_machine, machine_id
from planrun.workers.process.marker import MARKER
from planrun.workers.process.spawn import start_supervisor
from planrun.workers.process.supervisor import publish

Label = Literal[
    "worker", "report", "reviewer", "advisor", "check", "proof", "setup", "hook", "forge"
]
"""What a process is for. It is stored in the name of its folder."""

_SHOWN_BYTES = 16_000


class Command(NamedTuple):
    argv: Sequence[str]
    cwd: Path
    env: Mapping[str, str]
    timeout_s: float | None = None
    idle_timeout_s: float | None = None
    input: str = ""
    relay: bool = False
    """Its stdin and stdout are pipes to this process."""
    shown: str = ""
    """The command as the user wrote it, if `argv` differs from that."""
    confinement: Confinement | None = None
    one_stream: bool = False
    """Its stdout and stderr share a pipe, which keeps their lines in order."""


class Exit(NamedTuple):
    """How a command ended. As a string it completes the sentence "The command ..."."""

    reason: Literal["exited", "timeout", "idle", "stopped", "not-started"]
    code: int

    @property
    def ok(self) -> bool:
        return self.reason == "exited" and self.code == 0

    def __str__(self) -> str:
        if self.reason == "exited":
            return f"was killed by signal {-self.code}" if self.code < 0 else f"exited {self.code}"
        return {
            "timeout": "timed out",
            "idle": "was silent for too long",
            "stopped": "was stopped",
            "not-started": "could not be started",
        }[self.reason]


class Supervised:
    """One command and its supervisor, known by their folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.pipes: tuple[IO[bytes], IO[bytes]] | None = None
        """To a relayed command's stdin, and from its stdout."""
        self._lifeline: socket.socket | None = None
        """Readable once the supervisor has ended. Only the process that started it has this."""
        self._read_to = 0

    def start(self, command: Command) -> None:
        self.folder.mkdir(mode=0o700, parents=True)
        as_they_are = ("timeout_s", "idle_timeout_s", "relay", "confinement", "one_stream")
        spec = {name: getattr(command, name) for name in as_they_are}
        spec |= {"argv": list(command.argv), "cwd": str(command.cwd), "shown": command.shown}
        (self.folder / "spec.json").write_text(json.dumps(spec | {"machine": machine_id()}))
        (self.folder / "input").write_bytes(command.input.encode(errors="replace"))
        with ExitStack() as theirs:
            if command.relay:
                (stdin, to_it), (from_it, stdout) = os.pipe(), os.pipe()
                self.pipes = os.fdopen(to_it, "wb"), os.fdopen(from_it, "rb")
            else:
                stdin, stdout = os.open(os.devnull, os.O_RDONLY), os.open(os.devnull, os.O_WRONLY)
            theirs.callback(os.close, stdin)
            theirs.callback(os.close, stdout)
            env = {**command.env, MARKER: str(self.folder)}
            self._lifeline = start_supervisor(self.folder, env, stdin, stdout)

    def revoke_unless_begun(self) -> bool:
        """Settles whether its command ever started, by making sure that it cannot start now."""
        publish(str(self.folder), "identity.json", {"revoked": True})
        return "revoked" in self._read("identity.json")

    @property
    def exit(self) -> Exit | None:
        record = self._read("exit.json")
        return Exit(record["reason"], record["code"]) if record else None

    @property
    def alive(self) -> bool:
        return not self.wait(0) if self._lifeline else is_alive(self._read("identity.json"))

    @property
    def frozen(self) -> bool:
        return (self.folder / "frozen").exists()

    @property
    def label(self) -> Label:
        return cast(Label, self.folder.name.partition("-")[2])

    @property
    def command(self) -> str:
        """What it runs, as a person would type it. Of a shell script, that is the script alone."""
        spec = self._read("spec.json")
        match argv := spec.get("argv", ()):
            case [_, "-ec", script]:
                return str(spec.get("shown") or script)
        return shlex.join(argv)

    @property
    def cwd(self) -> Path:
        return Path(self._read("spec.json").get("cwd", "/"))

    @property
    def confinement(self) -> Confinement | None:
        fields = self._read("spec.json").get("confinement")
        return Confinement(*fields) if fields else None

    @property
    def is_relayed(self) -> bool:
        return bool(self._read("spec.json").get("relay"))

    @property
    def pid(self) -> int | None:
        return self._read("identity.json").get("pid")

    @property
    def began_in_this_boot(self) -> bool:
        return self.pid is not None and is_of_this_boot(self._read("identity.json"))

    def wait(self, timeout_s: float) -> bool:
        """Returns True as soon as a supervisor that this process started has ended."""
        if self._lifeline is None:
            time.sleep(min(timeout_s, 0.02))
            return False
        poller = select.poll()
        poller.register(self._lifeline, select.POLLIN)
        return bool(poller.poll(timeout_s * 1000))

    def stop(self) -> None:
        send(self._read("identity.json"), signal.SIGTERM)

    def freeze(self, frozen: bool) -> None:
        send(self._read("identity.json"), signal.SIGUSR1 if frozen else signal.SIGUSR2)

    def abandon(self) -> bool:
        """Ends what is left of a command whose supervisor died. True if it is proven gone.

        What can be found is ended, but finding nothing proves nothing: only a reboot does.
        """
        import psutil

        if not self._read("identity.json") or self._predates_boot():
            return True
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if process.environ().get(MARKER) == str(self.folder):
                    process.kill()
        return False

    def survivors(self) -> list[int]:
        """The pids of the living processes of a command whose supervisor died. It signals none.

        They are known by the marker, or by being in the supervisor's session. So it misses a
        process that shed both. It can also name a stranger, if the pid went to the leader of a new
        session and that leader has ended too: wait for these processes, but never signal them.
        """
        import psutil

        identity = self._read("identity.json")
        if "pid" not in identity or self.exit:
            return []
        session, found = session_of(identity), []
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):
                in_session = pid != session and is_in_session(pid, session)
                if in_session or psutil.Process(pid).environ().get(MARKER) == str(self.folder):
                    found.append(pid)
        return [pid for pid in found if start_time(pid)]

    def new_lines(self) -> list[str]:
        """The whole lines of output that have come since the last call."""
        try:
            with (self.folder / "output.log").open("rb") as file:
                file.seek(self._read_to)
                whole, end, _ = file.read().rpartition(b"\n")
        except FileNotFoundError:
            return []
        self._read_to += len(whole + end)
        return whole.decode(errors="replace").splitlines()

    @property
    def output(self) -> str:
        """The end of its output, as much as a person or an agent is shown."""
        return self.tail("output.log", _SHOWN_BYTES)

    def tail(self, name: Literal["output.log", "message", "transcript.log"], limit: int) -> str:
        try:
            with (self.folder / name).open("rb") as file:
                start = max(file.seek(0, os.SEEK_END) - limit, 0)
                file.seek(start)
                text = file.read().decode(errors="replace")
        except FileNotFoundError:
            return ""
        return f"[...]{text}" if start else text

    def _predates_boot(self) -> bool:
        """Whether this machine has restarted since the command began on it."""
        identity, machine = self._read("identity.json"), self._read("spec.json").get("machine", "")
        return not is_of_this_boot(identity) and is_this_machine(machine, identity["host"])

    def _read(self, name: str) -> dict[str, Any]:
        """Empty if the file has not been written, or was not flushed before a power cut."""
        try:
            return dict(json.loads((self.folder / name).read_text()))
        except (FileNotFoundError, ValueError):
            return {}


def processes_in(folder: Path) -> list[Supervised]:
    """The processes of the effect that has this folder, oldest first."""
    return [Supervised(path) for path in sorted(folder.glob("[0-9]*-*"))]


def newest_process(run_folder: Path) -> Supervised | None:
    """The last process that began, of all the effects of the run that has this folder."""
    effects = (path for path in run_folder.glob("*") if path.name.isdigit())
    for folder in sorted(effects, key=lambda path: int(path.name), reverse=True):
        if begun := [process for process in processes_in(folder) if process.pid]:
            return begun[-1]
    return None


def stop_processes(folder: Path) -> None:
    for process in processes_in(folder):
        process.stop()
