"""Forks supervisors, since starting a Python for each would cost more than most commands do.

Standard library only. It reads requests from the socket that is its stdin, and ends with that
socket. A request is a folder and an environment, with three descriptors: the supervisor's stdin and
stdout, and a lifeline that it holds open until it has done.
"""

import marshal
import os
import signal
import socket
import sys

from planrun.workers.process.identity import Identity
from planrun.workers.process.supervisor import Supervisor, prepare_process

LENGTH_BYTES = 4


def serve() -> None:
    if sys.platform == "linux":
        import ctypes  # noqa: F401 - loaded once, for every supervisor

    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while _fork_a_spare():
        pass


def _fork_a_spare() -> bool:
    """It is forked before it is needed, and takes the next request. False if none came."""
    ours, theirs = os.pipe()
    if os.fork() == 0:
        try:
            os.close(ours)
            identity = prepare_process()
            if request := _take_request():
                os.write(theirs, b"+")
                os.close(theirs)
                _supervise(identity, *request)
        except BaseException:
            sys.excepthook(*sys.exc_info())
        finally:
            os._exit(0)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as news:
        return bool(news.read(1))


def _take_request() -> tuple[bytes, list[int]] | None:
    door = socket.socket(fileno=0)
    header, descriptors, _, _ = socket.recv_fds(door, LENGTH_BYTES, 3)
    length = int.from_bytes(header)
    body = b""
    while len(body) < length and (more := door.recv(length - len(body))):
        body += more
    door.detach()
    return (body, descriptors) if header and len(body) == length else None


def _supervise(identity: Identity, body: bytes, descriptors: list[int]) -> None:
    folder, env = marshal.loads(body)
    *streams, lifeline = descriptors
    os.set_inheritable(lifeline, False)
    for number, descriptor in enumerate(streams):
        os.dup2(descriptor, number)
        os.close(descriptor)
    os.environb.clear()
    os.environb.update(env)
    Supervisor(os.fsdecode(folder)).run(identity)
    # Nobody need wait for its memory to be given back.
    os.close(lifeline)
