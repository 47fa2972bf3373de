"""Forks supervisors, since starting a Python for each would cost more than most commands do.

Standard library only. It reads requests from the socket that is its stdin, and ends with that
socket. A request is a folder and an environment, with three descriptors: the supervisor's stdin and
stdout, and a lifeline that it holds open for as long as it lives.
"""

import marshal
import os
import signal
import socket
import sys

from planrun.workers.supervisor import Supervisor

LENGTH_BYTES = 4


def serve() -> None:
    if sys.platform == "linux":
        import ctypes  # noqa: F401 - loaded once, for every supervisor

    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    door = socket.socket(fileno=0)
    while True:
        header, descriptors, _, _ = socket.recv_fds(door, LENGTH_BYTES, 3)
        if not header:
            return
        request, length = b"", int.from_bytes(header)
        while len(request) < length:
            if not (more := door.recv(length - len(request))):
                return
            request += more
        if os.fork() == 0:
            door.detach()
            _supervise(*marshal.loads(request), descriptors=descriptors)
        for descriptor in descriptors:
            os.close(descriptor)


def _supervise(folder: bytes, env: dict[bytes, bytes], *, descriptors: list[int]) -> None:
    try:
        os.setsid()
        *streams, lifeline = descriptors
        os.set_inheritable(lifeline, False)
        for number, descriptor in enumerate(streams):
            os.dup2(descriptor, number)
            os.close(descriptor)
        os.environb.clear()
        os.environb.update(env)
        Supervisor(os.fsdecode(folder)).run()
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(0)
