"""Rules such as `Read(./.env)`, which Claude Code and Qwen Code share, made to hold in a lane."""

import re
from collections.abc import Iterable

from planrun.workers.agents.config import Place

_ON_A_PATH = re.compile(
    r"(Read|Edit|Write|ReadFile|EditFile|WriteFile|read_file|write_file|edit)\((?!//|~|!)(.+)\)"
)


def in_both_folders(rules: Iterable[str], place: Place) -> list[str]:
    """A rule on the project's files also covers the checkout, where the ignored ones are."""
    found = []
    for rule in rules:
        found.append(rule)
        if on_a_path := _ON_A_PATH.fullmatch(rule):
            tool, pattern = on_a_path.groups()
            inner = pattern.removeprefix("./").lstrip("/")
            # As in .gitignore, a pattern with no slash holds at any depth.
            depth = "" if "/" in pattern.rstrip("/") else "**/"
            for root in (place.workdir, place.checkout):
                folder = re.sub(r"[][*?(){},\\]", "?", str(root))
                found.append(f"{tool}(/{folder}/{depth}{inner})")
    return list(dict.fromkeys(found))
