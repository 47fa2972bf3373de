"""Finds the plans in a workspace's folders, with or without git."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from planrun.errors import PlanrunError
from planrun.plan.model import Plan
from planrun.repo.checkout import find_checkout
from planrun.repo.git import Git
from planrun.service.chat.checklist.runs import CHECKLISTS
from planrun.service.editor.plan_view import PlanView, plan_view
from planrun.service.file_stamps import stamp_of
from planrun.service.plans import lint

MOST_FILES = 5000
_MOST_FOLDERS = 5000
_NEVER_ENTERED = frozenset([".git", ".venv", "venv", "node_modules", "__pycache__", ".planrun"])
_ARCHIVES = frozenset(["completed", "archive"])


@dataclass(frozen=True, slots=True)
class Found:
    plan: Plan
    view: PlanView
    """Of the file alone."""


class Catalogue:
    def __init__(self) -> None:
        self._read: dict[Path, tuple[object, Found | None]] = {}

    def scan(
        self, folders: Sequence[Path], globs: Sequence[str], *, trusted: bool
    ) -> dict[Path, Found]:
        """Reads only the files that changed since the last scan. Archived plans are left out."""
        read = {}
        for folder in folders:
            for path in islice(_markdown_in(folder, trusted), MOST_FILES):
                if _ARCHIVES.isdisjoint(path.relative_to(folder).parts):
                    with suppress(OSError):
                        real, stamp = path.resolve(), stamp_of(path)
                        known = self._read.get(real)
                        fresh = known and known[0] == stamp
                        read[real] = known if known and fresh else (stamp, _as_plan(real, globs))
        self._read = read
        return {path: found for path, (_, found) in read.items() if found}


def _as_plan(path: Path, globs: Sequence[str]) -> Found | None:
    with suppress(PlanrunError):
        plan = lint.read_plan(path)
        if plan.tasks and lint.is_plan(plan, path, globs):
            return Found(plan, plan_view(plan, path, None, None))
    return None


def _markdown_in(folder: Path, trusted: bool) -> Iterator[Path]:
    for name, subfolders, files in islice(os.walk(folder), _MOST_FOLDERS):
        here = Path(name)
        yield from sorted((here / CHECKLISTS).glob("*.md"))
        in_git = (here == folder and find_checkout(here)) or (here / ".git").exists()
        # A repository's config can make git run a program, so an untrusted one is only walked.
        listed = _known_to_git(here) if trusted and in_git else None
        if listed is None:
            yield from (here / file for file in sorted(files) if file.lower().endswith(".md"))
            subfolders[:] = sorted(set(subfolders) - _NEVER_ENTERED)
        else:
            yield from listed
            # Git does not look into other repositories, such as a folder of clones holds.
            subfolders[:] = sorted(sub for sub in subfolders if (here / sub / ".git").exists())


def _known_to_git(folder: Path) -> list[Path] | None:
    try:
        names = Git(folder).paths("ls-files", "-z", "-co", "--exclude-standard", "--", "*.md")
    except PlanrunError:
        return None
    return [folder / name for name in names if not name.startswith(".planrun/")]
