"""What a task's `files:` cover."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

_WILDCARD = re.compile(r"\*\*/|[*?]|\[[^/]*\]")
_HAS_EXTENSION = re.compile(r"[^/]\.\w+$")


def names(files: Sequence[str], path: str) -> bool:
    """Whether they spell the path out. No folder or wildcard gives a task the plan."""
    return path in map(_tidy, files)


def owns(files: Sequence[str], path: str) -> bool:
    return any(
        path == pattern
        or path.startswith(f"{pattern}/")
        or fnmatchcase(path, pattern)
        or fnmatchcase(path, pattern.replace("**/", ""))
        for pattern in map(_tidy, files)
    )


def overlap(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether one file could belong to both. In doubt it says yes, which only costs time."""
    return any(_could_meet(_tidy(one), _tidy(other)) for one in ours for other in theirs)


def _could_meet(one: str, other: str) -> bool:
    if owns([one], other) or owns([other], one):
        return True
    first, second = _ends(one), _ends(other)
    if first is None or second is None:
        return False
    (head, tail), (other_head, other_tail) = first, second
    same_start = head.startswith(other_head) or other_head.startswith(head)
    return same_start and (tail.endswith(other_tail) or other_tail.endswith(tail))


def _ends(pattern: str) -> tuple[str, str] | None:
    """How every path that it covers begins and ends. None for a single file."""
    parts = _WILDCARD.split(pattern)
    if len(parts) > 1:
        return parts[0], parts[-1]
    return None if _HAS_EXTENSION.search(pattern) else (f"{pattern}/", "")


def _tidy(pattern: str) -> str:
    tidied = pattern.removeprefix("./").rstrip("/")
    return "*" if tidied in ("", ".") else tidied
