"""Runs the command line in a new process that has its modules loaded already.

Loading them is most of what a short command costs, and the tests run many hundreds. All else is
real. The tests of the command line itself, most end-to-end tests and the benchmarks start cold.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_COMMANDS = ("running", "teams", "steering", "looking", "plans", "upkeep")
_DIALECTS = ("checklist", "cursor", "execplan", "numbered", "speckit")
_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        "__main__",
        "planrun.cli.app",
        "planrun.runtime.controller",
        "planrun.plan.front_matter.reader",
        *(f"planrun.plan.dialects.{name}" for name in _DIALECTS),
        "typer._adapters",
        *(f"planrun.cli.commands.{family}" for family in _COMMANDS),
    ]
)


def run_warm(arguments, cwd, env):
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("out", "err")]
        process = _CONTEXT.Process(target=_be_planrun, args=(arguments, cwd, env, streams))
        process.start()
        process.join()
        said = [stream.read_text() for stream in streams]
    return subprocess.CompletedProcess(arguments, process.exitcode, *said)


def call_warm(function, argument, env):
    """As one command would, so that the controllers that it starts are forked from it."""
    process = _CONTEXT.Process(target=_call, args=(function, argument, env))
    process.start()
    process.join()
    assert process.exitcode == 0


def _call(function, argument, env):
    from planrun.service.steering import ends_soon

    os.environ.clear()
    os.environ.update(env)
    ends_soon()
    function(argument)


def _be_planrun(arguments, cwd, env, streams):
    from planrun.cli.entry import main

    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd)
    for number, stream in enumerate(streams, 1):
        os.dup2(os.open(stream, os.O_WRONLY | os.O_CREAT), number)
    sys.argv = ["planrun", *arguments]
    main()
