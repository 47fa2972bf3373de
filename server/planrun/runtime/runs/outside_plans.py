"""Keeps a plan from outside any repository to one run at a time, whichever repository has it."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from planrun.errors import PlanrunError
from planrun.runtime.runs.repository import Repository
from planrun.store.atomic_write import write_atomically
from planrun.store.locks import Lock
from planrun.store.paths import last_repository_file


def require_no_run_elsewhere(repository: Repository, plan: Path) -> None:
    """Two runs would tick the same boxes, each for work that the other's repository lacks."""
    record = last_repository_file(plan)
    if plan.is_relative_to(repository.root) or not record.exists():
        return
    root = Path(os.fsdecode(record.read_bytes()))
    if root == repository.root or (other := Repository.find(root)) is None:
        return
    with closing(other):
        if handle := other.unfinished(plan):
            raise PlanrunError(
                f"{plan.name} has an unfinished run, {handle.id}, against {root}. "
                "Finish or cancel it there first, or run a copy of the plan."
            )


@contextmanager
def sole_run(repository: Repository, plan: Path) -> Iterator[None]:
    """Held while a run of the plan is put in this repository's journal."""
    if plan.is_relative_to(repository.root):
        yield
        return
    record = last_repository_file(plan)
    with Lock.take(record.with_suffix(".starting")):
        require_no_run_elsewhere(repository, plan)
        write_atomically(record, bytes(repository.root))
        yield
