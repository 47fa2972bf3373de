"""Runs git in one folder."""

import os
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from planrun.errors import PlanrunError

if TYPE_CHECKING:
    import git

REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
)
"""Set when planrun is started from a hook or alias. They would aim git at the wrong checkout."""

TIMEOUT_S = 600
_ALWAYS = (
    "core.quotePath=false",
    "gc.auto=0",
    "submodule.recurse=false",
    # Git does not flush loose objects by default, and the journal must never name a commit that a
    # power cut took back.
    "core.fsync=committed",
    # Either would have git overlook a file that a worker changed.
    "core.ignoreStat=false",
    "sparse.expectFilesOutsideOfPatterns=false",
)


class GitError(PlanrunError):
    def __init__(self, arguments: tuple[str, ...], said: str) -> None:
        super().__init__(f"`git {arguments[0]}` failed: {said}")
        self.said = said


@dataclass(frozen=True, slots=True)
class Git:
    folder: Path
    env: Mapping[str, str] = field(default_factory=dict)
    config: tuple[str, ...] = ("core.hooksPath=/dev/null",)
    """Hooks are off unless asked for: planrun's own bookkeeping should not set them off."""

    def with_hooks(self) -> "Git":
        return replace(self, config=())

    def with_config(self, *settings: str) -> "Git":
        return replace(self, config=(*self.config, *settings))

    def with_index(self, index: Path) -> "Git":
        return replace(self, env={**self.env, "GIT_INDEX_FILE": str(index)})

    def __call__(self, *arguments: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self.raw(*arguments, stdin=stdin)).removesuffix("\n")

    def maybe(self, *arguments: str) -> str | None:
        """None where git answers with a failure, as it does for "no" and "there is none"."""
        try:
            return self(*arguments)
        except GitError:
            return None

    def paths(self, *arguments: str) -> list[str]:
        """For commands that were given `-z`."""
        return self(*arguments).split("\0")[:-1]

    def lately(self, *arguments: str) -> str | None:
        """As `maybe`, for a question about the config that every task asks.

        A change to the repository's own config is seen at once, and any other within a second.
        """
        return self.maybe(*arguments)

    def start(self, *arguments: str) -> "git.Git.AutoInterrupt":
        """The process ends when its handle is dropped."""
        if not self.folder.is_dir():
            raise GitError(arguments, f"the folder {self.folder} no longer exists")
        config = [part for setting in (*_ALWAYS, *self.config) for part in ("-c", setting)]
        return _runner()(self.folder).execute(
            ["git", *config, *arguments],
            istream=subprocess.PIPE,
            as_process=True,
            env={"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", **self.env},
        )

    def raw(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return _output(self.start(*arguments), arguments, stdin)[0]

    def paths_side_by_side(self, *commands: tuple[str, ...]) -> list[tuple[list[str], str]]:
        """As `paths`, for commands that only read. Also gives what each complained of."""
        started = [(self.start(*arguments), arguments) for arguments in commands]
        answers = [_output(*each) for each in started]
        return [(os.fsdecode(out).split("\0")[:-1], os.fsdecode(err)) for out, err in answers]


def _output(
    handle: "git.Git.AutoInterrupt", arguments: tuple[str, ...], stdin: bytes = b""
) -> tuple[bytes, bytes]:
    process = handle.proc
    assert process is not None
    # With a timeout, `communicate` ends by polling for the exit, and oversleeps most commands.
    process.wait = lambda timeout=None: subprocess.Popen.wait(process)  # type: ignore[method-assign]
    try:
        out, err = process.communicate(stdin, timeout=TIMEOUT_S)
    except subprocess.TimeoutExpired:
        process.kill()
        raise GitError(arguments, f"no answer in {TIMEOUT_S} seconds") from None
    if process.returncode:
        raise GitError(arguments, (err or out).decode(errors="replace").strip())
    return bytes(out), bytes(err)


@lru_cache(maxsize=32)
def _answer(
    folder: Path, config: tuple[str, ...], arguments: tuple[str, ...], _: object
) -> str | None:
    return Git(folder, config=config).maybe(*arguments)


def nul_separated(paths: list[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


@cache
def _runner() -> "type[git.Git]":
    """GitPython is imported late: it is slow to load, and fails to load when there is no git."""
    for name in REPOSITORY_VARIABLES:
        os.environ.pop(name, None)
    try:
        import git
    except ImportError:
        raise PlanrunError("git is not on PATH. Install git, then try again.") from None
    return git.Git
