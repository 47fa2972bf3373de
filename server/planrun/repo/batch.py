"""A git that stays and answers one request after another, since starting one costs the most."""

import io
import math
import os
import select
import threading
import time
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeVar

from planrun.repo.git import TIMEOUT_S, Git, GitError

if TYPE_CHECKING:
    from git import Git as Runner

Answer = TypeVar("Answer")


class _Patient(io.RawIOBase):
    """A pipe that is not waited for without end. It stays open when this is dropped."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._poller = descriptor, select.poll()
        self._poller.register(descriptor, select.POLLIN)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._poller.poll(TIMEOUT_S * 1000):
            raise TimeoutError
        return os.readv(self._descriptor, [buffer])


class Batch:
    def __init__(self, git: Git, *arguments: str, lasts_s: float = math.inf) -> None:
        self._git, self._arguments, self._lasts_s = git, arguments, lasts_s
        self._guard = threading.Lock()
        self._handle: Runner.AutoInterrupt | None = None
        self._stale_at = 0.0

    def ask(self, request: bytes, read: Callable[[IO[bytes]], Answer | None]) -> Answer:
        """`read` gives None if the answer breaks off, which is how git reports a failure."""
        with self._guard:
            process = self._handle.proc if self._handle else None
            if process is None or process.poll() is not None or time.monotonic() > self._stale_at:
                self._handle = self._git.start(*self._arguments)
                process, self._stale_at = self._handle.proc, time.monotonic() + self._lasts_s
            assert process and process.stdin and process.stdout and process.stderr
            process.stdin.write(request)
            process.stdin.flush()
            try:
                answer = read(io.BufferedReader(_Patient(process.stdout.fileno())))
            except TimeoutError:
                self._handle = None
                raise GitError(self._arguments, f"no answer in {TIMEOUT_S} seconds") from None
            if answer is None:
                said = process.stderr.read().decode(errors="replace").strip()
                process.wait()
                raise GitError(self._arguments, said or "it ended without an answer")
            return answer


def one_for_each_checkout(make: Callable[[Git], Answer]) -> Callable[[Git], Answer]:
    @lru_cache(maxsize=8)
    def kept(folder: str, _inode: int) -> Answer:
        """With the inode, a repository that was made anew in the same place is not the old one."""
        return make(Git(Path(folder)))

    def find(git: Git) -> Answer:
        try:
            status = os.stat(os.path.join(git.folder, ".git"))
        except OSError:
            said = f"the folder {git.folder} is no longer a checkout"
            raise GitError(("rev-parse",), said) from None
        return kept(str(git.folder), status.st_ino)

    return find
