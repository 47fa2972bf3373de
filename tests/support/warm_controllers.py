"""Has a warm process fork its controllers, since loading their modules is much of a short run."""

import json
import os
import socket
import subprocess
import sys
import traceback
from types import SimpleNamespace

from planrun.runtime import controller_process
from planrun.runtime.controller.__main__ import main
from tests.support.write_points import name_writes


def fork_controllers():
    """Call it before anything is opened: controllers are copies of this process as it is now."""
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    if os.fork() == 0:
        os.dup2(theirs.fileno(), 0)
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        os.closerange(3, 1024)
        _serve(socket.socket(fileno=0))
    theirs.close()

    def run(command, *, stderr, pass_fds, env, **options):
        if env is not None:
            # It replaces an earlier release's controller, whose environment names other code.
            return subprocess.run(command, stderr=stderr, pass_fds=pass_fds, env=env, **options)
        read_end, write_end = os.pipe()
        orders = json.dumps([command[-3:-1], dict(os.environ)]).encode()
        socket.send_fds(ours, [orders], [write_end, stderr.fileno(), *pass_fds])
        os.close(write_end)
        with open(read_end, "rb") as pid:
            return SimpleNamespace(stdout=pid.read())

    controller_process.subprocess = SimpleNamespace(**{**vars(subprocess), "run": run})


def _serve(door):
    while (received := socket.recv_fds(door, 1 << 17, 3))[0]:
        orders, descriptors, *_ = received
        if os.fork() == 0:
            _be_a_controller(*json.loads(orders), *descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
        os.wait()
    os._exit(0)


def _be_a_controller(arguments, env, stdout, stderr, lock):
    try:
        os.setsid()
        os.chdir("/")
        os.environ.clear()
        os.environ.update(env)
        for number, stream in enumerate((os.open(os.devnull, os.O_RDONLY), stdout, stderr)):
            os.dup2(stream, number)
            os.close(stream)
        sys.stdout, sys.stderr = (os.fdopen(number, "w", 1, closefd=False) for number in (1, 2))
        name_writes()
        main(*arguments, str(lock))
    except BaseException:
        traceback.print_exc()
    os._exit(0)
