"""Runs git in one folder."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from subprocess import PIPE, TimeoutExpired
from typing import TYPE_CHECKING

from planrun.errors import PlanrunError

if TYPE_CHECKING:
    import git

_REPO_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
"""Set when planrun is started from a hook or alias. They would aim git at the wrong checkout."""

OLDEST = (2, 32)
"""It brought `GIT_CONFIG_GLOBAL`, without which a lane's commands write to the user's config."""
CONFIG_HOOKS_SINCE = (2, 54)

TIMEOUT_S = 600
_ALWAYS = (
    "core.quotePath=false",
    "gc.auto=0",
    "submodule.recurse=false",
    # Git does not flush loose objects by default, and the journal must never name a commit that a
    # power cut took back.
    "core.fsync=committed",
    # On macOS the default method leaves the data in the drive's cache.
    "core.fsyncMethod=fsync",
    # Either would have git overlook a file that a worker changed.
    "core.ignoreStat=false",
    "sparse.expectFilesOutsideOfPatterns=false",
)
_EVENTS = (
    *("pre-commit", "pre-merge-commit", "prepare-commit-msg", "commit-msg", "post-commit"),
    *("post-checkout", "post-merge", "post-rewrite", "post-index-change"),
    *("reference-transaction", "pre-auto-gc"),
)
"""Those that planrun's commands can set off."""
# The path silences the hooks that are files, and no others.
_NO_HOOKS = ("core.hooksPath=/dev/null", *(f"hook.{event}.enabled=false" for event in _EVENTS))


class GitError(PlanrunError):
    """`said` is git's own message."""

    def __init__(self, arguments: tuple[str, ...], said: str) -> None:
        super().__init__(f"`git {arguments[0]}` failed: {said}")
        self.said = said


@dataclass(frozen=True, slots=True)
class Git:
    """Calling it runs git with those arguments, and gives the output as text."""

    folder: Path
    env: Mapping[str, str] = field(default_factory=dict)
    config: tuple[str, ...] = ()
    hooks: bool = False
    """Hooks are off unless asked for: planrun's own bookkeeping should not set them off."""

    def with_hooks(self) -> "Git":
        return replace(self, hooks=True)

    def with_config(self, *settings: str) -> "Git":
        return replace(self, config=(*self.config, *settings))

    def __call__(self, *arguments: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self.raw(*arguments, stdin=stdin)).removesuffix("\n")

    def maybe(self, *arguments: str) -> str | None:
        """The output, or None if git fails, which is how it says "no" or "there is none"."""
        try:
            return self(*arguments)
        except GitError:
            return None

    def paths(self, *arguments: str) -> list[str]:
        """The entries printed by a command that was given `-z`."""
        return split_paths(self.raw(*arguments))

    def raw(self, *arguments: str, stdin: bytes = b"") -> bytes:
        return self.with_warnings(*arguments, stdin=stdin)[0]

    def with_warnings(self, *arguments: str, stdin: bytes = b"") -> tuple[bytes, str]:
        """Both streams of a command that succeeded. GitPython has git write them in English."""
        if not self.folder.is_dir():
            raise GitError(arguments, f"the folder {self.folder} no longer exists")
        settings = (*_ALWAYS, *self._for_this_version(), *self.config)
        settings += () if self.hooks else _NO_HOOKS
        config = [part for setting in settings for part in ("-c", setting)]
        process = _gitpython()().execute(
            ["git", "-C", os.path.abspath(self.folder), *config, *arguments],
            istream=PIPE,
            env={"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", **self.env},
            as_process=True,
        )
        try:
            out, err = process.communicate(stdin, TIMEOUT_S)
        except TimeoutExpired:
            import psutil

            for each in (parent := psutil.Process(process.pid), *parent.children(recursive=True)):
                with suppress(psutil.Error):
                    each.terminate()  # Unlike a kill, this lets git remove its lock files.
            raise GitError(arguments, f"no answer in {TIMEOUT_S} seconds") from None
        if process.returncode:
            raise GitError(arguments, (err or out).decode(errors="replace").strip())
        return out, os.fsdecode(err)

    def _for_this_version(self) -> list[str]:
        if installed_version() < (2, 36):
            # It lacks `core.fsync`. Later ones warn of this setting.
            return ["core.fsyncObjectFiles=true"]
        if installed_version() == CONFIG_HOOKS_SINCE and not self.hooks:
            # This one version can switch a hook off only by its name.
            asked = ("config", "-z", "--name-only", "--get-regexp", r"^hook\..+\.event$")
            keys = (self.with_hooks().maybe(*asked) or "").split("\0")[:-1]
            return [f"{key.removesuffix('event')}enabled=false" for key in keys if "=" not in key]
        return []


def is_planruns(command_line: Sequence[str]) -> bool:
    return set(_ALWAYS) <= set(command_line)


@cache
def installed_version() -> tuple[int, ...]:
    return _version_in(str(_gitpython()().execute(["git", "--version"])))


def supported_version(git: Git) -> str:
    """What `git --version` prints, or an error if that git is too old.

    It is asked anew, since an editor's server outlives an upgrade.
    """
    if _version_in(said := git("--version")) < OLDEST:
        raise PlanrunError(
            f"planrun needs git {OLDEST[0]}.{OLDEST[1]} or later, and the one on PATH is "
            f"{said.removeprefix('git version ')}. Install a newer git, then try again."
        )
    return said


def _version_in(said: str) -> tuple[int, ...]:
    """The major and minor number in what `git --version` prints."""
    return tuple(map(int, re.findall(r"\d+", said)[:2]))


def split_paths(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def nul_separated(paths: list[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


@cache
def _gitpython() -> "type[git.Git]":
    """GitPython is imported late: it is slow to load, and fails to load when there is no git."""
    for name in _REPO_VARIABLES:
        os.environ.pop(name, None)
    try:
        import git
    except ImportError:
        raise PlanrunError("git is not on PATH. Install git, then try again.") from None
    return git.Git
