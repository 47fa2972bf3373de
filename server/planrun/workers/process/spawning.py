"""Has this process's nursery start a supervisor."""

import marshal
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import planrun
from planrun.workers.process.nursery import LENGTH_BYTES

_BOOT = "import sys; sys.path.append(sys.argv[1]); from planrun.workers.process import nursery; nursery.serve()"  # noqa: E501


class _Nursery:
    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._door: socket.socket | None = None
        self._process: subprocess.Popen[bytes] | None = None

    def send(self, request: bytes, descriptors: Sequence[int]) -> None:
        with self._guard:
            door = self._open()
            socket.send_fds(door, [len(request).to_bytes(LENGTH_BYTES)], descriptors)
            door.sendall(request)

    def warm_up(self) -> None:
        with self._guard, suppress(OSError):
            self._open()

    def _open(self) -> socket.socket:
        if self._door is None or self._process is None or self._process.poll() is not None:
            if self._door:
                self._door.close()
            self._door, theirs = socket.socketpair()
            package_root = str(Path(planrun.__file__).parent.parent)
            with theirs:
                self._process = subprocess.Popen(
                    [sys.executable, "-I", "-S", "-X", "utf8", "-c", _BOOT, package_root],
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    cwd="/",
                    env={
                        name: value for name, value in os.environ.items() if name.startswith("LD_")
                    },
                    start_new_session=True,
                )
        return self._door


_NURSERY = _Nursery()


def spawn(folder: Path, env: Mapping[str, str], stdin: int, stdout: int) -> int:
    """Gives a descriptor that becomes readable once the supervisor has ended, or if it never began.

    The environment holds keys, so it goes over the socket and is never written down.
    """
    encoded = {os.fsencode(name): os.fsencode(value) for name, value in env.items()}
    ours, theirs = os.pipe()
    try:
        _NURSERY.send(marshal.dumps((bytes(folder), encoded)), (stdin, stdout, theirs))
    except BaseException:
        os.close(ours)
        raise
    finally:
        os.close(theirs)
    return ours
