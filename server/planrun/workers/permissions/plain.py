"""Recognises a command that is nothing but words.

Letting a command through must not rest on a parser agreeing with every shell, so this accepts a
small grammar that they all read alike.
"""

import os
import re
import shlex

_PLAIN = re.compile(r"""(?:[\w@%+=:,./*?\[\]~ \t-]|'[^']*'|"[^"$`\\]*")*+""")
_QUOTED = re.compile(r"""(?:[\w/. -]|\\'|'[^']*'|"(?:[^"$`\\]|\\["\\])*+")*+""")
_SHELL_FOLDERS = ("", "/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin")
_LONGEST = 20_000


def unwrapped(command: str) -> str:
    """Without the `bash -lc '...'` that some agents put around every command."""
    command = command.strip()
    if len(command) <= _LONGEST and _QUOTED.fullmatch(command):
        match shlex.split(command):
            case [shell, "-c" | "-lc", script]:
                folder, name = os.path.split(shell)
                if folder in _SHELL_FOLDERS and name in ("sh", "bash", "zsh", "dash"):
                    return script.strip()
    return command


def extends(command: str, entry: str) -> bool:
    """Whether `command` is `entry`, with at most some further plain arguments."""
    entry = unwrapped(entry)
    if command == entry:
        return True
    words, start = _words(command), _words(entry)
    # After nothing but assignments, a further word would be the program.
    return any("=" not in word for word in start) and words[: len(start)] == start


def _words(command: str) -> list[str]:
    return shlex.split(command) if len(command) <= _LONGEST and _PLAIN.fullmatch(command) else []
