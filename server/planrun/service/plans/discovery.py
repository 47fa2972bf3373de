"""Finds the plans in a folder, with or without git. The CLI and the sidebar both go by this."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from planrun.errors import PlanrunError
from planrun.plan.model import Plan
from planrun.repo.checkout import find_checkout
from planrun.repo.plan_location import own_checkout
from planrun.repo.queries import markdown_files
from planrun.runtime.runs.repository import Repository
from planrun.service.plans.lint import is_plan, read_plan
from planrun.service.plans.lookup import Ambiguous, plan_named, short_path
from planrun.store.chat.folders import CHECKLISTS

_MOST_FILES = _MOST_FOLDERS = 5000
_NEVER_ENTERED = frozenset([".git", ".venv", "venv", "node_modules", "__pycache__", ".planrun"])
_ARCHIVES = frozenset(["completed", "archive"])


def find_plan(name: str | None, cwd: Path) -> Path:
    """With no name: the plan that has an unfinished run, or else the project's only plan."""
    if name is not None:
        return plan_named(name, cwd)
    repository = Repository.find(cwd)
    found = [run.plan for run in repository.listed() if run.ended_at is None] if repository else []
    if not found:
        root = repository.checkout.root if repository else cwd.resolve()
        # A plan in a repository within this one is not this project's.
        checkout = find_checkout(root)
        plans = sorted({path for path in candidates_in(root, trusted=True) if plan_at(path)})
        plans = [path for path in plans if own_checkout(path) in (checkout, None)]
        # A chat's checklist must not make the user's only plan one of several.
        found = [path for path in plans if not path.parent.match(CHECKLISTS)] or plans
    if len(found) > 1:
        raise Ambiguous("plans", [short_path(path, cwd) for path in found])
    if not found:
        raise PlanrunError("No plan was found here. Give the path of one.")
    return found[0]


def candidates_in(folder: Path, *, trusted: bool) -> Iterator[Path]:
    """The resolved paths of the Markdown files under `folder`, without the archived ones."""
    for path in islice(_markdown_in(folder, trusted), _MOST_FILES):
        if _ARCHIVES.isdisjoint(path.relative_to(folder).parts):
            yield Path(os.path.realpath(path))


def plan_at(path: Path, globs: Sequence[str] = ()) -> Plan | None:
    """None unless the file is a plan with tasks. `globs` are added to the `plans` setting."""
    with suppress(PlanrunError, OSError):
        plan = read_plan(path)
        if plan.tasks and is_plan(plan, path, globs):
            return plan
    return None


def _markdown_in(folder: Path, trusted: bool) -> Iterator[Path]:
    for name, subfolders, files in islice(os.walk(folder), _MOST_FOLDERS):
        here = Path(name)
        yield from sorted((here / CHECKLISTS).glob("*.md"))
        in_git = (here == folder and find_checkout(here)) or (here / ".git").exists()
        # A repository's config can make git run a program, so an untrusted one is only walked.
        known = None
        with suppress(PlanrunError):
            known = markdown_files(here) if trusted and in_git else None
        if known is None:
            yield from (here / file for file in sorted(files) if file.lower().endswith(".md"))
            subfolders[:] = sorted(set(subfolders) - _NEVER_ENTERED)
        else:
            yield from (here / file for file in known if not file.startswith(".planrun/"))
            # Git does not look into other repositories, such as a folder of clones holds.
            subfolders[:] = sorted(sub for sub in subfolders if (here / sub / ".git").exists())
