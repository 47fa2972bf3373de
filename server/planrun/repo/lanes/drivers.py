"""The programs that git's config has it run on files: filters, merge drivers and diff drivers.

planrun's own git is not confined, so in a lane it must not start a worker's version of one.
"""

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from planrun.repo.lanes.config_copy import Setting

_KEY = re.compile(
    r"filter\..+\.(clean|smudge|process)|merge\..+\.driver|diff\..+\.(textconv|command)"
)
# git-crypt finds its key through the lane's git folder.
_ONLY_A_PIPE = re.compile(r"filter\.(?!git-crypt).+\.(clean|smudge)")
_OWN_ROOT = re.compile(r"(\$\(|`)git rev-parse --show-toplevel[)`]|\$PWD\b|\$\{PWD\}|\$\(pwd\)")
_WORD = re.compile(r"""(?:[^\s'";&|<>()]|'[^']*'|"[^"]*")+""")
_MODULE = re.compile(r"""python[\d.]*["']? +-m +([\w.]+)""")
_SCRIPT_ENDINGS = (".sh", ".bash", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".php")
_TAKES_A_SCRIPT = re.compile(
    r"\b((ba|z|da)?sh|python[\d.]*|node|ruby|perl|(sed|[gm]?awk|jq)( -\w+)* -\w*f) +$"
)
_TAKES_A_COMMAND = re.compile(r"\b(ba|z|da)?sh( +-\w+)* +-\w*c +$")


class _Script(NamedTuple):
    path: str
    start: int
    end: int
    quote: str
    """The quote around the command that names it, as in `sh -c './merge.sh %A'`."""


def drivers_in(settings: Iterable[Setting]) -> dict[str, str]:
    """The command of each, by its key."""
    found = {key: value for _, key, value in settings if _KEY.fullmatch(key)}
    return {key: command for key, command in found.items() if command}


def as_the_checkout_has(drivers: dict[str, str], checkout: Path) -> Iterator[str]:
    """Settings that have git run these drivers in a lane with the scripts of `checkout`."""
    for key, command in drivers.items():
        if _ONLY_A_PIPE.fullmatch(key) and "%f" not in command:
            # All that it loads is then the user's too, by whatever way.
            leave = "unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE"
            yield f"{key}=cd {_quoted(checkout, key)} || exit; {leave}; {command}"
            continue
        # It is given a file's name, and from the checkout would read or write the user's file.
        command = _OWN_ROOT.sub(".", command)
        if scripts := list(_scripts(command, checkout)):
            for path, start, end, quote in reversed(scripts):
                named = _quoted(checkout / path, key)
                named = f"{quote}{shlex.quote(named)}{quote}" if quote else named
                command = f"{command[:start]}{named}{command[end:]}"
            yield f"{key}={command}"


def scripts_of(drivers: dict[str, str], checkout: Path) -> set[str]:
    """The scripts of `checkout` that their commands name, by the path from there."""
    commands = [_OWN_ROOT.sub(".", command) for command in drivers.values()]
    modules = [name.replace(".", "/") for each in commands for name in _MODULE.findall(each)]
    found = {f"{module}{end}" for module in modules for end in (".py", "/__main__.py")}
    return found | {each.path for command in commands for each in _scripts(command, checkout)}


def _scripts(command: str, checkout: Path, start: int = 0, quote: str = "") -> Iterator[_Script]:
    """Not any file that it names, since a driver may write to one."""
    for word in _WORD.finditer(command, start):
        if not quote and word[0][0] in "'\"" and _TAKES_A_COMMAND.search(command[: word.start()]):
            closed_at = command.index(word[0][0], word.start() + 1)
            yield from _scripts(command[:closed_at], checkout, word.start() + 1, word[0][0])
            continue
        with suppress(ValueError):
            [name] = shlex.split(word[0])
            path = os.path.relpath(checkout / name, checkout)
            if not path.startswith("../") and os.path.isfile(checkout / path):
                is_a_program = "/" in name and os.access(checkout / path, os.X_OK)
                is_given = _TAKES_A_SCRIPT.search(command[: word.start()])
                if is_a_program or is_given or name.endswith(_SCRIPT_ENDINGS):
                    yield _Script(path, *word.span(), quote)


def _quoted(path: Path, key: str) -> str:
    has_placeholders = key.endswith((".clean", ".smudge", ".driver"))
    return shlex.quote(str(path).replace("%", "%%") if has_placeholders else str(path))
