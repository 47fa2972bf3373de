"""Starts a supervisor's command, in its sandbox if it has one. Standard library only."""

import errno
import os
import shutil
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from planrun.workers.process import landlock
from planrun.workers.process.confinement import STATUS_FD, Confinement


class Child:
    def __init__(self, confinement: Sequence[Any] | None) -> None:
        self._confinement = Confinement(*confinement) if confinement else None
        self._rules: int | None = None
        self._status: int | None = None

    def start(self, argv: list[str], streams: Mapping[str, int]) -> int:
        """Gives its pid, which leads a process group. The caller waits for it."""
        handed_over: list[int] = []
        if confinement := self._confinement:
            # A launcher would only exit 1, like a command that failed.
            if shutil.which(argv[0]) is None:
                code = errno.EACCES if "/" in argv[0] and os.path.exists(argv[0]) else errno.ENOENT
                raise OSError(code, os.strerror(code), argv[0])
            os.mkdir(confinement.temp, 0o700)
            self._rules = landlock.ruleset(*confinement.landlock) if confinement.landlock else None
            launcher = list(confinement.launcher)
            if STATUS_FD in launcher:
                self._status, theirs = os.pipe()
                launcher[launcher.index(STATUS_FD)] = str(theirs)
                handed_over.append(theirs)
            argv = [*launcher, *argv]
        for number in (signal.SIGINT, signal.SIGQUIT):
            if signal.getsignal(number) == signal.SIG_IGN:
                # The command would ignore it too, but it inherits no handler.
                signal.signal(number, lambda *_: None)
        # It is kept, since a `Popen` that is dropped would collect the exit code itself.
        self._process = subprocess.Popen(
            argv,
            stdin=streams.get("stdin"),
            stdout=streams.get("stdout"),
            stderr=streams["stderr"],
            pass_fds=handed_over,
            process_group=0,
            preexec_fn=None if self._rules is None else partial(landlock.restrict, self._rules),
        )
        for descriptor in handed_over:
            os.close(descriptor)
        return self._process.pid

    def never_began(self, code: int | None, said: bytes) -> bool:
        """Whether it was the launcher that exited with `code`, having begun its output with `said`.

        Ask once all processes are gone.
        """
        if self._status is not None:
            return code == 1 and b"exit-code" not in os.read(self._status, 4096)
        has_launcher = bool(self._confinement and self._confinement.launcher)
        return has_launcher and code in (65, 71) and said.startswith(b"sandbox-exec:")

    def clear_up(self) -> None:
        if self._confinement:
            # Go's module cache, for one, is made of read-only folders.
            for folder, names, _ in os.walk(self._confinement.temp):
                for path in (os.path.join(folder, name) for name in names):
                    if not os.path.islink(path):
                        with suppress(OSError):
                            os.chmod(path, 0o700)
            shutil.rmtree(self._confinement.temp, ignore_errors=True)
