"""Tells from a command's output what the sandbox refused it."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from planrun.runtime.effect_context import EffectContext
from planrun.runtime.sandbox.confine import guarded
from planrun.workers.agents.state_folders import STATE_FOLDERS
from planrun.workers.process.handle import Supervised
from planrun.workers.process.terminal import drawn
from planrun.workers.sandbox import credentials
from planrun.workers.sandbox.policy import rule_for

_ERRORS = {
    "bubblewrap": r"read-only file ?system|EROFS|resource busy|EBUSY",
    "landlock": r"permission denied|EACCES|AccessDenied",
    "seatbelt": r"operation not permitted|EPERM",
}
"""How each backend answers a write."""
_OUT_OF_REACH = re.compile(
    r"(?i)no such file|ENOENT|not found|does not exist|can(no|')t (open|connect|access)"
    r"|could not (open|connect)|failed to connect|connection refused|ECONNREFUSED"
    r"|permission denied|EACCES|operation not permitted|EPERM|directory nonexistent"
)
_PATH = re.compile(
    r"""(['"`‘])((?:/|\.\./|\.git/)[^'"`’\n]+)['"`’]"""
    r"""|(?:(?<![\w./~-])|(?<=unix://)|(?<=file://))((?:/(?!/)|\.\./|\.git/)[^\s:'"`’,;()\[\]]*[\w/])"""
)
_NO_DOCKER = re.compile(
    r"(?i)connect to the docker (daemon|api)|docker\.errors\.DockerException"
    r"|valid docker environment|working container runtime"
)
_NO_SSH_KEY = re.compile(r"Permission denied \(publickey|Host key verification failed")
_MAKES_A_FOLDER = re.compile(r"(?i)mkdir|makedirs|(?<!file or )\bdir(ectory)?\b")
_SHARED_BY_PROGRAMS = (
    ".config",
    ".local",
    ".local/share",
    ".local/state",
    "Library/Application Support",
)
_NO_EGG_INFO = re.compile(r"Cannot update time stamp of directory '(.+\.egg-info)'")
_RANDOM_ENDING = re.compile(r"(?=.{6}$)(?=.*[a-z])(?=.+[A-Z])[A-Za-z\d]+$")
"""That of a temp file, which will have another name the next time."""
_MOST = 8


class Refusal(NamedTuple):
    path: Path
    access: Literal["write", "read"]
    grant: str
    """What would allow it. A folder ends in a slash. Empty for what must stay guarded."""


def refusals_of(ctx: EffectContext, process: Supervised, output: str) -> list[Refusal]:
    """Only what the user could do outside the sandbox counts, so no error of their own does."""
    if process.confinement is None:
        return []
    found = {each.path: each for each in _Reader(ctx, process, drawn(output)).refusals()}
    return list(found.values())[:_MOST]


def checkouts_code_in(ctx: EffectContext, process: Supervised, output: str) -> Path | None:
    """A file of the user's checkout that a check was not let open, as its output shows."""
    if process.confinement is None or not process.confinement.screened:
        return None
    return next(_Reader(ctx, process, drawn(output)).files_in(process.confinement.screened), None)


def has_a_write_error(process: Supervised, output: str) -> bool:
    """Whether it has the words with which its sandbox answers a write."""
    confinement = process.confinement
    return bool(confinement and re.search(_ERRORS[confinement.backend], output, re.IGNORECASE))


class _Reader:
    def __init__(self, ctx: EffectContext, process: Supervised, output: str) -> None:
        confinement = process.confinement
        assert confinement is not None
        self._ctx, self._cwd, self._output = ctx, process.cwd, output
        self._rules = {Path(path): access for path, access in confinement.rules.items()}
        self._backend, self._covered = confinement.backend, confinement.covered
        self._write_error = re.compile(_ERRORS[confinement.backend], re.IGNORECASE)
        folders = ((f.path(os.environ), f) for each in STATE_FOLDERS.values() for f in each)
        settings = (path / name for path, folder in folders for name in folder.settings)
        self._guarded = [Path(os.path.realpath(path)) for path in (*guarded(ctx), *settings)]

    def refusals(self) -> Iterator[Refusal]:
        lines = self._output.splitlines()
        for number, line in enumerate(lines):
            is_write = self._write_error.search(line)
            if is_write or _OUT_OF_REACH.search(line):
                # Rust's programs give the path in a line before the cause.
                earlier = lines[max(number - 3, 0) : number] if "os error" in line else []
                for path in self._paths([*earlier, line])[-1:]:
                    # A traceback has the call some lines before the error.
                    for_a_folder = any(
                        map(_MAKES_A_FOLDER.search, lines[max(number - 12, 0) : number + 1])
                    )
                    refused = self._not_writable(path, for_a_folder) if is_write else None
                    yield from filter(None, [self._out_of_reach(path) or refused])
        # setuptools gives neither the error nor the whole path.
        for name in _NO_EGG_INFO.findall(self._output):
            places = (
                project / name for project in self._paths(lines) if os.path.isdir(project / name)
            )
            yield from filter(None, (self._not_writable(place, True) for place in set(places)))
        sockets, implied = credentials.named_sockets(os.environ), list[Path | None]()
        if _NO_DOCKER.search(self._output):
            implied += [
                sockets.get("DOCKER_HOST", credentials.DOCKER_SOCKET),
                Path.home() / ".docker/run",
            ]
        if _NO_SSH_KEY.search(self._output):
            implied += [Path.home() / ".ssh", sockets.get("SSH_AUTH_SOCK")]
        real = (Path(os.path.realpath(path)) for path in implied if path)
        yield from filter(None, map(self._out_of_reach, real))

    def files_in(self, folders: Sequence[str]) -> Iterator[Path]:
        for path in self._paths(list(filter(self._write_error.search, self._output.splitlines()))):
            is_inside = any(map(path.is_relative_to, folders)) and ".git" not in path.parts
            if is_inside and os.path.isfile(path) and not path.is_relative_to(self._cwd):
                yield path

    def _paths(self, lines: list[str]) -> list[Path]:
        names = (found[2] or found[3] for line in lines for found in _PATH.finditer(line[:2000]))
        return [Path(os.path.realpath(self._cwd / name)) for name in names if name.isprintable()]

    def _out_of_reach(self, path: Path) -> Refusal | None:
        place, access = rule_for(path, self._rules)
        if not os.access(path, os.R_OK) or (self._backend == "landlock" and not path.is_socket()):
            return None
        if self._covered and path.is_relative_to(self._covered) and ".git" not in path.parts:
            # A file that the lane has lost is the work's doing, and one in git is no secret.
            relative = path.relative_to(self._covered)
            is_ignored = self._ctx.git.maybe("check-ignore", "--quiet", f"./{relative}") is not None
            is_lacking = is_ignored and not os.path.lexists(self._cwd / relative)
            return Refusal(path, "read", str(path)) if is_lacking else None
        if access == "temporary" and path != place:
            return Refusal(path, "read", str(path))
        return Refusal(path, "read", str(path)) if access == "hidden" else None

    def _not_writable(self, path: Path, for_a_folder: bool) -> Refusal | None:
        there = next(each for each in (path, *path.parents) if os.path.exists(each))
        access = rule_for(path, self._rules)[1]
        is_own = access == "write" or (access == "temporary" and self._backend == "bubblewrap")
        if is_own or not os.access(there, os.W_OK) or path.parts[1:2] in (("dev",), ("proc",)):
            return None
        if there != path and (for_a_folder or there != path.parent or self._is_too_wide(there)):
            there /= path.relative_to(there).parts[0]
        caches = (up for up in there.parents if "cache" in up.name.lower())
        there = next((up for up in caches if not self._is_too_wide(up)), there)
        if not os.path.exists(there) and _RANDOM_ENDING.search(there.name):
            there = there.parent
        is_folder = there.is_dir() or there != path or (for_a_folder and not os.path.exists(there))
        is_guarded = access == "hidden" or any(map(there.is_relative_to, self._guarded))
        if is_guarded or self._is_too_wide(there):
            return Refusal(path, "write", "")
        return Refusal(path, "write", f"{there}/" if is_folder else str(there))

    def _is_too_wide(self, folder: Path) -> bool:
        home = Path.home().resolve()
        wide = (home, *(home / name for name in _SHARED_BY_PROGRAMS), *self._guarded)
        return any(each.is_relative_to(folder) for each in wide)
