"""Keeps a check in a lane from testing the user's checkout instead."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from planrun.engine.messages.check_folders import folder_of
from planrun.engine.messages.values import Origin
from planrun.runners import lane_imports
from planrun.runtime.checkout_paths import checkouts, point_at_lane
from planrun.runtime.checks.checkout_in_scripts import checkout_in_scripts
from planrun.runtime.checks.checkout_links import package_linked_to_checkout, shadow_links
from planrun.runtime.sandbox.confine import confined
from planrun.runtime.workdirs.base import Workdir
from planrun.workers.process.handle import Command
from planrun.workers.shell.shell_syntax import is_assignment

_SETS_PYTHONPATH = re.compile(r"\bPYTHONPATH=(?=([^\s;&|)])?)")
# The shell sets `_` anew, and a repository may be the home folder itself.
_LEFT_ALONE = ("_", "HOME")


class Refused(Exception):
    """The check cannot be pointed at the lane. The message gives the cause and the next step."""


@contextmanager
def lane_only(
    workdir: Workdir, check: str, timeout_s: float | None, results: Path
) -> Iterator[Command]:
    """The confined command that runs `check` on the files of `workdir`, shown as it was written.

    It may write to the folder `results`.
    """
    confine = partial(confined, workdir.ctx, what="checks", lane=workdir.lane, scratch=[results])
    if workdir.lane is None:
        yield confine(workdir.shell(check, timeout_s))
        return
    origin, lane = workdir.ctx.run.origin, workdir.path
    script = point_at_lane(check, origin, lane)
    env = _pointed_at_lane(workdir.environment(folder_of(script)), origin, lane)
    in_scripts = checkout_in_scripts(script, origin, lane, env)
    with TemporaryDirectory(prefix="planrun-") as name:
        folder = Path(name)
        env |= shadow_links(folder, origin, lane, env)
        env |= lane_imports.environment(folder, checkouts(origin), lane, env)
        command = workdir.shell(_keeping_on_pythonpath(script, name), timeout_s)
        command = command._replace(env={**command.env, **env}, shown=check)
        command = confine(command, users_own=in_scripts.users_own)
        is_the_lane = command.confinement and command.confinement.covered
        if not is_the_lane and (why := in_scripts.code or package_linked_to_checkout(origin, lane)):
            raise Refused(why)
        yield command


def _pointed_at_lane(env: Mapping[str, str], origin: Origin, lane: Path) -> dict[str, str]:
    return {
        name: value if name in _LEFT_ALONE else point_at_lane(value, origin, lane, shell=False)
        for name, value in env.items()
    }


def _keeping_on_pythonpath(script: str, folder: str) -> str:
    """For `PYTHONPATH=src /some/venv/bin/pytest`, which no wrapper on PATH can catch."""

    def with_folder(found: re.Match[str]) -> str:
        if not is_assignment(script, found.start()):
            return found[0]
        return f"{found[0]}{shlex.quote(folder)}{os.pathsep if found[1] else ''}"

    return _SETS_PYTHONPATH.sub(with_folder, script)
