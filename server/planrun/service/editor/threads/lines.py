"""Follows a line from one commit to another. Commits never change, so the answers are kept."""

from difflib import SequenceMatcher
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from planrun.engine.messages.conversation import Place
from planrun.errors import PlanrunError
from planrun.repo.queries import blob_content, blob_in, blob_size, changes_between
from planrun.service.runs.diff import LARGEST_SHOWN_BYTES

_RENAMES_TRIED = 50
_ALIKE = 0.5
"""As for git: the share of its lines that a renamed file keeps."""


class Followed(NamedTuple):
    file: str
    line: int
    is_same: bool
    """False if the line was changed or removed, and this is only where it stood."""


@lru_cache(maxsize=1024)
def follow(root: Path, place: Place, commit: str) -> Followed | None:
    """None if either commit lacks the file, under any name."""
    old = lines_of(root, place.commit, place.file)
    if old is None:
        return None
    file: str | None = place.file
    if lines_of(root, commit, place.file) is None:
        file = _renamed(root, place, commit, old)
    if file is None:
        return None
    new, at = lines_of(root, commit, file) or (), place.line - 1
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if start <= at < end:
            line = min(new_start + at - start, max(new_end - 1, new_start), len(new) - 1)
            return Followed(file, line + 1, kind == "equal")
    return Followed(file, len(new), False)


@lru_cache(maxsize=256)
def changed_line(root: Path, file: str, since: str, commit: str, names: tuple[str, ...]) -> Place:
    """Where a commit has rewritten a file: if it can tell, below the first of `names`."""
    old, new = lines_of(root, since, file) or (), lines_of(root, commit, file)
    if new is None:
        return Place(file, 1, since, "")
    named = next((at for at, line in enumerate(old) if any(name in line for name in names)), 0)
    changes = [each for each in SequenceMatcher(None, old, new).get_opcodes() if each[0] != "equal"]
    first = min(changes, key=lambda each: (each[2] <= named, each[0] == "insert"), default=None)
    return Place(file, min(first[3] + 1, len(new)) if first else 1, commit, "")


@lru_cache(maxsize=64)
def lines_of(root: Path, commit: str, file: str) -> tuple[str, ...] | None:
    """None if there is no such file. One that a diff only describes has one line."""
    try:
        if (blob := blob_in(root, commit, file)) is None:
            return None
        content = b"\0" if blob_size(root, blob) > LARGEST_SHOWN_BYTES else blob_content(root, blob)
    except PlanrunError:
        # A reviewer may name a folder, or a path outside the repository.
        return None
    if b"\0" in content:
        return (blob,)
    text = content.decode(errors="replace").replace("\r\n", "\n")
    return tuple(text.removesuffix("\n").split("\n"))


def _renamed(root: Path, place: Place, commit: str, old: tuple[str, ...]) -> str | None:
    def likeness(path: str) -> float:
        return SequenceMatcher(None, old, lines_of(root, commit, path) or ()).quick_ratio()

    added = [each.path for each in changes_between(root, place.commit, commit) if not each.before]
    best = max(added[:_RENAMES_TRIED], key=likeness, default=None)
    return best if best and likeness(best) >= _ALIKE else None
