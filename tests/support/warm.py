"""Runs a command or a server in a new process that has its modules loaded already.

Loading them is most of what a short command costs, and the tests run many hundreds. All else is
real. Editors, tests of how the program starts, and the benchmarks start it cold.
"""

import multiprocessing
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.warm_controllers import fork_controllers

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["__main__", "tests.support.preload"])
_LEND_STREAMS = """
import socket, sys
with socket.socket(socket.AF_UNIX) as server:
    server.connect(sys.argv[1])
    socket.send_fds(server, [b"+"], [0, 1, 2])
    server.recv(1)
"""


def run_warm(arguments, cwd, env):
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("out", "err")]
        process = _CONTEXT.Process(target=_run, args=(arguments, cwd, env, streams))
        process.start()
        process.join()
        said = [stream.read_text() for stream in streams]
    return subprocess.CompletedProcess(arguments, process.exitcode, *said)


def serve_warm(arguments, cwd, env):
    """Gives a command for the client to start, which lends its streams to the server."""
    # Not under the test's own folder, whose path is too long for a socket.
    path = os.path.join(tempfile.mkdtemp(), "door")
    with socket.create_server(path, family=socket.AF_UNIX) as door:
        _CONTEXT.Process(target=_serve, args=(arguments, cwd, env, door), daemon=True).start()
    return [sys.executable, "-I", "-S", "-c", _LEND_STREAMS, path]


def call_warm(function, argument, env):
    """Calls `function` in a process that has only `env`."""
    process = _CONTEXT.Process(target=_call, args=(function, argument, env))
    process.start()
    process.join()
    assert process.exitcode == 0


def _call(function, argument, env):
    fork_controllers()
    os.environ.clear()
    os.environ.update(env)
    function(argument)


def _run(arguments, cwd, env, files):
    outputs = [os.open(file, os.O_WRONLY | os.O_CREAT) for file in files]
    _be_planrun(arguments, cwd, env, [os.open(os.devnull, os.O_RDONLY), *outputs])


def _serve(arguments, cwd, env, door):
    with door:
        lender, _ = door.accept()
        shutil.rmtree(os.path.dirname(door.getsockname()))
    # The lender must wait until this process has gone, so only its exit closes the connection.
    streams = socket.recv_fds(lender, 1, 3)[1]
    lender.detach()
    _be_planrun(arguments, cwd, env, streams)


def _be_planrun(arguments, cwd, env, streams):
    from planrun.cli.main import main

    fork_controllers()
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    # The inherited objects remember what kind of file they were opened on.
    sys.stdin = os.fdopen(0, closefd=False)
    sys.stdout, sys.stderr = (os.fdopen(number, "w", 1, closefd=False) for number in (1, 2))
    sys.argv = ["planrun", *arguments]
    main()
