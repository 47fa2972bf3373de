"""The `planrun` program: picks a command, and turns errors into words and exit codes."""

import gc
import io
import os
import sys

from planrun import service
from planrun.errors import PlanrunError

BAD_INPUT = 2


def main() -> None:
    if sys.argv[1:2] not in (["lsp"], ["mcp"]):
        # Imports make many lasting objects. A short command gains nothing by searching them for
        # garbage, which would be a fifth of the time that `planrun status` takes.
        gc.set_threshold(200_000)
    from planrun.cli.app import create_app

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        create_app()(prog_name="planrun")
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (PlanrunError, OSError) as error:
        sys.stderr.write(f"planrun: {service.plain(str(error))}\n")
        sys.exit(BAD_INPUT)
