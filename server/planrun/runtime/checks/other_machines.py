"""Finds a path in a stated check that leads outside the repository, as to its author's home."""

import os
import re
from pathlib import Path

from planrun.engine.messages.values import Origin
from planrun.plan.verification.commands import split
from planrun.runtime.checkout_paths import checkouts

_SOMEONES = re.compile(r"(?:/(?:Users|home|Volumes)/[^/]+/|/root/|[A-Za-z]:[\\/]).")


def refusal(check: str, origin: Origin) -> str | None:
    """Such a check would test something other than the commit, and could even pass."""
    for part in split(check):
        for word in part.words[1:]:
            path = os.path.expanduser(word.rpartition("=")[2] if word[:1] == "-" else word)
            # A pattern such as "/api" only looks like a path.
            exists = path[:1] == "/" and path.count("/") > 1 and os.path.exists(path)
            goes_there = part.words[0] == "cd" and path[:1] == "/"
            if not (exists or goes_there or _SOMEONES.match(path)) or path == os.devnull:
                continue
            real = Path(os.path.realpath(path))
            if path[:1] != "/" or not any(map(real.is_relative_to, checkouts(origin))):
                return (
                    f"It names {word}, which is outside the repository, so it was not run. "
                    "Write the path from the repository's root."
                )
    return None
