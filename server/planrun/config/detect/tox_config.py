"""Reads what a tox environment installs and runs, from any of tox's files."""

import re
import shlex
from collections.abc import Callable
from typing import Any, NamedTuple

from planrun.config.detect.manifests import ini_section, parse_table, section, strings

_FOR_SOME_FACTORS = re.compile(r"[\w!{},. -]+: ")
_POSARGS = re.compile(r"\{posargs(?::([^{}]*))?\}")
_SUBSTITUTIONS = {"envpython": "python", "env_python": "python", "toxinidir": ".", "tox_root": "."}


class ToxEnvironment(NamedTuple):
    file: str
    commands: list[str]
    deps: list[str]
    extras: list[str]
    groups: list[str]


def base_environment(read: Callable[[str], str]) -> ToxEnvironment | None:
    """The one that `tox -e py` runs. `read` takes a file's name."""
    pyproject = section(parse_table("pyproject.toml", read("pyproject.toml")), "tool", "tox")
    return (
        _from_ini("tox.ini", read("tox.ini"))
        or _from_ini("setup.cfg", read("setup.cfg"))
        or _from_ini("pyproject.toml", str(pyproject.get("legacy_tox_ini", "")))
        or _from_toml("pyproject.toml", pyproject)
        or _from_toml("tox.toml", parse_table("tox.toml", read("tox.toml")))
    )


def _from_ini(file: str, text: str) -> ToxEnvironment | None:
    testenv = ini_section(text, "testenv") or {}

    def lines(key: str) -> list[str]:
        value = testenv.get(key, "").replace("\\\n", " ")
        found = (line.partition(" #")[0].strip() for line in value.split("\n"))
        return [_filled(line) for line in found if line and not _FOR_SOME_FACTORS.match(line)]

    def names(key: str) -> list[str]:
        return [name for line in lines(key) for name in re.findall(r"[\w.-]+", line)]

    if not (commands := lines("commands")):
        return None
    groups = names("dependency_groups")
    return ToxEnvironment(file, commands, lines("deps"), names("extras"), groups)


def _from_toml(file: str, tox: dict[str, Any]) -> ToxEnvironment | None:
    base = section(tox, "env_run_base")
    listed = base.get("commands")
    commands = [shlex.join(strings(each)) for each in listed] if isinstance(listed, list) else []
    deps, extras, groups = (strings(base.get(k)) for k in ("deps", "extras", "dependency_groups"))
    return ToxEnvironment(file, commands, deps, extras, groups) if commands else None


def _filled(line: str) -> str:
    line = re.sub(r"\{(\w+)\}", lambda found: _SUBSTITUTIONS.get(found[1], found[0]), line)
    return _POSARGS.sub(lambda found: found[1] or "", line).strip()
