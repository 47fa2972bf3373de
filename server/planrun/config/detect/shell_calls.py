"""Splits a shell script into the programs that it calls, each with its folder."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

_KEYWORDS = {
    "env",
    "exec",
    "time",
    "!",
    "if",
    "then",
    "else",
    "do",
    "{",
    "}",
    "cross-env",
    "nyc",
    "c8",
}
_LAUNCHERS = {"npx", "bunx", "pnpx", "uvx"}
_LAUNCH_WITH_RUN = {"uv", "poetry", "pdm", "hatch", "pipenv", "rye", "pixi"}
_TAKES_A_VALUE = {
    *("-p", "--python", "--group", "--only-group", "--no-group", "--extra", "--package"),
    *("--with", "--with-editable", "--with-requirements", "--env-file", "--project", "--from"),
}


class Call(NamedTuple):
    folder: str
    words: tuple[str, ...]
    """The program and its arguments."""
    assignments: tuple[str, ...] = ()
    launcher: str = ""
    """What starts it, as `uv` does in `uv run pytest`."""

    @property
    def program(self) -> str:
        return posixpath.basename(self.words[0])

    @property
    def operands(self) -> list[str]:
        return [word for word in self.words[1:] if not word.startswith("-")]


def joined(folder: str, written: str) -> str:
    """A path from the repository's root, which is itself the empty path."""
    path = posixpath.normpath(posixpath.join(folder, written))
    return "" if path == "." else path


def calls_in(script: str, folder: str = "", root: str = "") -> Iterator[Call]:
    """`root` is the repository's absolute path, if the script may use it."""
    words, outside = list[str](), list[str]()
    for token in (*_tokens(script), ";"):
        if root and f"{token}/".startswith(f"{root}/"):
            token = f"./{posixpath.relpath(token, posixpath.join(root, folder))}"
        if not (token and set(token) <= set("();&|")):
            words.append(token)
            continue
        call, words = _unwrapped(words, folder), []
        if call and call.words[0] == "cd" and call.operands:
            folder = folder if "$" in call.operands[0] else joined(folder, call.operands[0])
        elif call:
            yield call
        for mark in token:
            if mark == "(":
                outside.append(folder)
            elif mark == ")" and outside:
                folder = outside.pop()


def _tokens(script: str) -> list[str]:
    # A line's end stays, since it is what ends a comment.
    separated = script.replace("\\\n", "").replace("\n", "\n; ")
    lexer = shlex.shlex(separated, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        return list(lexer)
    except ValueError:
        return separated.split()


def _unwrapped(words: list[str], folder: str) -> Call | None:
    assignments, launcher, at = [], "", 0
    while at < len(words):
        word = words[at]
        if re.match(r"\w+=", word):
            assignments.append(word)
        elif word in _LAUNCHERS or (word in _LAUNCH_WITH_RUN and "run" in words[at + 1 :]):
            launcher = word
        elif launcher and word in ("--directory", "-C") and words[at + 1 :]:
            folder, at = joined(folder, words[at + 1]), at + 1
        elif launcher and word in _TAKES_A_VALUE:
            at += 1
        elif not (word in _KEYWORDS or word.startswith("-") or (launcher and word == "run")):
            return Call(folder, tuple(words[at:]), tuple(assignments), launcher)
        at += 1
    return None
