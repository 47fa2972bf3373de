"""Records each git call, SQLite call or lock that a test's server makes on its event loop."""

import asyncio
import sqlite3
import subprocess
import sys
import traceback
from pathlib import Path
from unittest import mock

from tests.support import warm

_EVENTS = {"subprocess.Popen", "os.posix_spawn", "sqlite3.connect", "fcntl.flock", "time.sleep"}


def guarded_server(project, cwd):
    """The command of a `planrun lsp` that is watched, if the project starts its servers warm."""
    with mock.patch.object(warm, "_serve", _serve):
        return project.server_command("lsp", cwd=cwd)


def calls_on_the_loop(env):
    """The stack of each such call so far."""
    return _record(env).read_text() if _record(env).exists() else ""


def watch(env):
    """Watches this process from now on."""

    def note(call):
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            return
        with _record(env).open("a") as file:
            file.writelines([f"On the event loop: {call}\n", *traceback.format_stack(limit=12)])

    def connect(*arguments, real=sqlite3.connect, **options):
        connection = real(*arguments, **options)
        connection.set_trace_callback(note)
        return connection

    sqlite3.connect = connect
    sys.addaudithook(lambda event, _: event in _EVENTS and note(event))


def try_out(env):
    """Makes one query off a loop, then one query and one git call on it."""

    async def block():
        connection.execute("SELECT 2")
        subprocess.run(["git", "--version"], capture_output=True)

    watch(env)
    connection = sqlite3.connect(":memory:")
    connection.execute("SELECT 1")
    asyncio.run(block())


def _serve(arguments, cwd, env, door):
    watch(env)
    warm._serve(arguments, cwd, env, door)


def _record(env):
    return Path(env["HOME"], "calls-on-the-loop")
