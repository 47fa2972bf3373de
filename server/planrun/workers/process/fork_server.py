"""A small Python that stays, and forks each supervisor. `spawn.py` is its client.

A new Python for each command costs more than the speed budget has room for. It runs isolated, so
it may import only the standard library.
"""

import os
import signal
import socket
import sys

from planrun.workers.process import supervisor


def serve() -> None:
    """Forks a supervisor for each request on the socket that is stdin, until that is closed.

    A request is three descriptors: the supervisor's stdin, its stdout, and its orders.
    """
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    requests = socket.socket(fileno=os.dup(0))
    while descriptors := socket.recv_fds(requests, 1, 3)[1]:
        if os.fork() == 0:
            requests.close()
            _become_supervisor(*descriptors)
        for descriptor in descriptors:
            os.close(descriptor)


def _become_supervisor(stdin: int, stdout: int, orders: int) -> None:
    try:
        for number, descriptor in enumerate((stdin, stdout)):
            os.dup2(descriptor, number)
            os.close(descriptor)
        supervisor.main(orders)
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(0)
