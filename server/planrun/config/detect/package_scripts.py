"""Reads which scripts of a `package.json` a package manager's command would run."""

import re
import shlex
from collections.abc import Callable, Iterable
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import NamedTuple

from planrun.config.detect.manifests import parse_table, section
from planrun.config.detect.shell_calls import Call, joined

PACKAGE_MANAGERS = frozenset(("npm", "pnpm", "yarn", "bun"))
RUN_SEVERAL = frozenset(("run-s", "run-p", "npm-run-all"))
_NAMES_A_FOLDER = ("--prefix", "-C", "--dir", "--cwd")
_NAMES_MEMBERS = ("--filter", "-F", "--workspace")
_FOR_MEMBERS = {"-r", "--recursive", "--workspaces", "-ws", "workspaces", "workspace"}
_BUNS_OWN = ("test", "build", "install")


class Scripts(NamedTuple):
    folder: str
    manifest: str
    names: list[str]
    """Also the `pre` and `post` scripts that it would run if they were there."""
    texts: list[str]
    other: str = ""
    """The command that it runs if it names no script."""


def scripts_for(call: Call, read: Callable[[str], str]) -> Scripts:
    folder, operands, words = call.folder, list[str](), iter(call.words[1:])
    for word in words:
        option, has_value, value = word.partition("=")
        if option in _NAMES_A_FOLDER + _NAMES_MEMBERS and operands in ([], ["run"], ["test"]):
            value = value if has_value else next(words, "")
            folder = joined(folder, value) if option in _NAMES_A_FOLDER else folder
        elif operands[-1:] not in ([], ["run"]) or not word.startswith("-"):
            operands.append(word)
    manifest = joined(folder, "package.json")
    defined = section(parse_table(manifest, read(manifest)), "scripts")
    if call.program in RUN_SEVERAL:
        wanted = [name for name in defined if any(fnmatchcase(name, each) for each in operands)]
    elif call.program == "bun" and call.words[1] in _BUNS_OWN:
        return Scripts(folder, manifest, [], [])
    else:
        operands = operands[operands[:1] in (["run"], ["run-script"]) :]
        wanted = _named_by(operands[0], defined) if operands else []
    names = [f"{when}{name}" for name in wanted for when in ("pre", "", "post")]
    if is_for_members(call) and wanted != ["exec"]:
        # Which members is not worked out, but a script of that name counts in each.
        return Scripts(folder, manifest, [*names, *operands[1:]], [])
    texts = [str(defined[name]) for name in names if name in defined]
    if not wanted or wanted[0] in defined:
        return Scripts(folder, manifest, names, texts)
    other = shlex.join(operands[operands[0] in ("exec", "x", "dlx") :])
    return Scripts(folder, manifest, names, texts, other)


def _named_by(word: str, defined: Iterable[str]) -> list[str]:
    """pnpm takes a regular expression between slashes."""
    with suppress(re.error):
        if pattern := re.fullmatch(r"/(.+)/", word):
            return [name for name in defined if re.search(pattern[1], name)]
    return [word]


def is_for_named_members(call: Call) -> bool:
    """As opposed to all of them, or all that match a pattern."""
    options = {word.partition("=")[0] for word in call.words}
    is_named = bool(options & {*_NAMES_MEMBERS, "workspace"}) and "*" not in " ".join(call.words)
    return is_for_members(call) and is_named


def is_for_members(call: Call) -> bool:
    """Whether it runs a script in the members of a workspace, and not in its own folder."""
    own = call.words[: call.words.index("--")] if "--" in call.words else call.words
    options = {word.partition("=")[0] for word in own}
    return call.program in PACKAGE_MANAGERS and bool(options & {*_FOR_MEMBERS, *_NAMES_MEMBERS})
