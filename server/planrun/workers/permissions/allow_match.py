"""Matches a command against an `allow` entry or a check. It must be nothing but plain words."""

import os
import re
import shlex

_PLAIN = re.compile(r"""(?>(?:[\w@%+=:,./*?\[\]~ \t-]|'[^']*'|"[^"$`\\]*")*)""")
_QUOTED = re.compile(r"""(?>(?:[\w/. -]|\\'|'[^']*'|"(?>(?:[^"$`\\]|\\["\\])*)")*)""")
_SHELL_FOLDERS = ("", "/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin")
_VERBOSITY = ("-q", "-qq", "-v", "--quiet", "--verbose", "--silent")
_LONGEST = 20_000


def unwrapped(command: str) -> str:
    """The command without the `bash -lc '...'` that some agents put around it."""
    command = command.strip()
    if len(command) <= _LONGEST and _QUOTED.fullmatch(command):
        match shlex.split(command):
            case [shell, "-c" | "-lc", script]:
                folder, name = os.path.split(shell)
                if folder in _SHELL_FOLDERS and name in ("sh", "bash", "zsh", "dash"):
                    return script.strip()
    return command


def further_words(command: str, entry: str) -> list[str] | None:
    """The plain arguments that `command` adds to `entry`. None if it is anything else."""
    entry = unwrapped(entry)
    if command == entry:
        return []
    words, start = plain_words(command), plain_words(entry)
    while len(start) > 1 and start[-1] in _VERBOSITY:
        start.pop()
    # After nothing but assignments, a further word would be the program.
    matches = any("=" not in word for word in start) and words[: len(start)] == start
    return words[len(start) :] if matches else None


def plain_words(command: str) -> list[str]:
    return shlex.split(command) if len(command) <= _LONGEST and _PLAIN.fullmatch(command) else []
