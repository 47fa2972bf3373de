"""The `planrun` program: picks a command, and turns errors into words and exit codes."""

import io
import os
import sys
from collections.abc import Callable
from functools import partial

from planrun.errors import PlanrunError
from planrun.loading import lasting_imports

BAD_INPUT = 2


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    with lasting_imports():
        command = _command(sys.argv[1:])
    try:
        command()
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (PlanrunError, OSError) as error:
        from planrun.service.text import plain

        sys.stderr.write(f"planrun: {plain(str(error))}\n")
        sys.exit(BAD_INPUT)


def _command(words: list[str]) -> Callable[[], object]:
    # Prompts and scripts call a plain `status` all the time, and typer would double what it takes.
    if words[:1] == ["status"] and {"--all", "--json"}.issuperset(words[1:]):
        from planrun.cli.ui.status import list_runs

        return partial(list_runs, None, everything="--all" in words, as_json="--json" in words)
    from planrun.cli.app import create_app

    return partial(create_app(words[0] if words else None), prog_name="planrun")
