"""Points filters and merge drivers at the checkout's copy of the scripts that they name.

planrun's own git is not confined, and starts them in a lane, whose files a worker can change.
"""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from planrun.repo.git import Git

_KEYS = r"^(filter\..+\.(clean|smudge|process)|merge\..+\.driver)$"
_WORD = re.compile(r"""(?:'[^']*'|"[^"]*"|[^\s'";&|()<>])+""")
_ASKS_FOR_THE_TOP = "git rev-parse --show-toplevel"


def users_drivers(checkout: Path) -> Iterator[str]:
    """The settings with which to override the user's, as `key=value`."""
    listing = Git(checkout).maybe("config", "-z", "--get-regexp", _KEYS) or ""
    commands = dict(entry.partition("\n")[::2] for entry in listing.split("\0")[:-1])
    for key, command in commands.items():
        top = shlex.quote(str(checkout))
        # Git fills in `%f` and its like, except for a long-running filter.
        top = top if key.endswith(".process") else top.replace("%", "%%")
        if (pointed := _pointed_at(checkout, top, command)) != command:
            yield f"{key}={pointed}"


def _pointed_at(checkout: Path, top: str, command: str) -> str:
    def point(word: re.Match[str]) -> str:
        name = re.sub("['\"]", "", word[0])
        # A bare word is a program on PATH or a verb, even if a file has that name.
        is_a_file = bool(re.search("[./]", name)) and os.path.isfile(checkout / name)
        is_the_projects = (is_a_file and not os.path.isabs(name)) or name.startswith("./")
        return f"{top}/{word[0]}" if is_the_projects else word[0]

    return _WORD.sub(point, command).replace(_ASKS_FOR_THE_TOP, f"echo {top}")
