"""A program that is not on PATH."""

import os
import posixpath
import re
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from planrun.runtime.causes.failure import Failure
from planrun.runtime.causes.manifests import names_package
from planrun.runtime.causes.packages import how_to_get, own_environments
from planrun.workers.shell.shell_programs import programs_of

_NAME = r"([\w./+-]+)"
_NOT_FOUND = re.compile(
    rf"(?m){_NAME}: (?:[Cc]ommand )?not found$|[Cc]ommand not found: {_NAME}"
    rf"|^(?:g?make(?:\[\d+\])?|(?:/usr/bin/)?env|xargs): ['‘]?{_NAME}['’]?: No such file"
    rf"|: line \d+: ([\w./-]*bin/[\w.-]+): No such file"
    rf"|spawn(?:Sync)? {_NAME} ENOENT|exec: \"{_NAME}\": executable file not found"
    rf"|Failed to spawn: `{_NAME}`|linker `{_NAME}` not found|Command \"{_NAME}\" not found"
    rf"|Cannot run program \"{_NAME}\""
    rf"|subprocess\.py(?s:.{{0,3000}}?)No such file or directory: '{_NAME}'"
    rf"|No such file or directory: '{_NAME}'\s+\S*subprocess\.py"
)
_WITH_NODE = "Install Node.js."
_WITH_RUST = "Install Rust with rustup."
TOOLCHAINS = {
    **dict.fromkeys(("node", "npm", "npx"), _WITH_NODE),
    **dict.fromkeys(("cargo", "rustc"), _WITH_RUST),
    **dict.fromkeys(("bun", "bunx"), "Install it, as with `npm install -g bun`."),
    **dict.fromkeys(("uv", "uvx"), "Install it, as with `pipx install uv`."),
    **{name: f"Install it, as with `npm install -g {name}`." for name in ("pnpm", "yarn")},
    **{name: f"Install it, as with `pipx install {name}`." for name in ("poetry", "pdm", "hatch")},
    **dict.fromkeys(("make", "cc", "gcc"), "Install your system's build tools."),
    "just": "Install it, as with `pipx install rust-just`.",
    "python3": "Install Python.",
    "python": "Use `python3`, or put a `python` on PATH.",
    "go": "Install Go.",
    "java": "Install a JDK.",
    "mvn": "Install Maven.",
    "gradle": "Install Gradle.",
}
"""The programs that a project's packages do not bring, and how to get each."""
_PACKAGE_OF = {"tsc": "typescript", "biome": "@biomejs/biome", "playwright": "@playwright/test"}


def not_installed(failure: Failure) -> str | None:
    for program in dict.fromkeys(_suspects(failure)):
        name = posixpath.basename(program)
        if _is_there(failure, program):
            continue
        for place in _users_bins(failure):
            if (place / name).exists():
                had = f"`{name}` is installed in your {failure.shown(place)}, and not in a lane."
                return f"{had} {how_to_get(failure, package_of(name))}"
        if "/" not in program:
            is_listed = names_package(failure.manifests.values(), package_of(name))
            if is_listed and name not in TOOLCHAINS:
                return f"`{name}` is not on PATH. {how_to_get(failure, package_of(name))}"
            return not_on_path(name)
    return None


def not_on_path(name: str) -> str:
    return f"`{name}` is not on PATH. {TOOLCHAINS.get(name, 'Install it, or add it to PATH.')}"


def package_of(program: str) -> str:
    return _PACKAGE_OF.get(program, program)


def is_on_path(name: str, env: Mapping[str, str]) -> bool:
    return shutil.which(name, path=env.get("PATH", os.defpath)) is not None


def _suspects(failure: Failure) -> Iterator[str]:
    for found in _NOT_FOUND.finditer(failure.output):
        # A server's "user: not found" has no shell's name before it.
        line = failure.output[: found.end()].rpartition("\n")[2]
        if not line.endswith(": not found") or re.search(r"sh: |: \d+: ", line):
            yield next(filter(None, found.groups()))
    yield from (f"cargo-{name}" for name in re.findall(r"no such command: `(\S+)`", failure.output))
    if failure.is_silent:
        yield from programs_of(failure.command)


def _is_there(failure: Failure, program: str) -> bool:
    here = failure.lane / failure.folder
    if "/" in program:
        return (here / program).exists()
    own = (here / each / program for each in (".venv/bin", "node_modules/.bin"))
    return is_on_path(program, failure.env) or any(path.exists() for path in own)


def _users_bins(failure: Failure) -> Iterator[Path]:
    for place in own_environments(failure):
        yield place / (".bin" if place.name == "node_modules" else "bin")
