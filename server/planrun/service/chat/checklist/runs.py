"""Keeps a checklist's runs from speaking for the checklists that follow it in the same file."""

from pathlib import Path

from planrun.engine.state.plan_marks import marks_of
from planrun.service.repository import Repository, RunHandle

CHECKLISTS = ".planrun/plans/"
_REPLACED = "checklist-replaced"
"""Kept among the names of the run's marks that have reached the file."""


def note_replaced(repository: Repository, path: Path) -> None:
    """A tick that was still on its way is for the old checklist, so it is owed no longer."""
    for listed in repository.listed(path):
        if not repository.journal.mirrored(listed.id, among=[_REPLACED]):
            marks = marks_of(repository.run(listed.id).state)
            repository.journal.note_mirrored(listed.id, [*marks, _REPLACED])


def was_replaced(handle: RunHandle) -> bool:
    """The text cannot tell: a new checklist may be the same, word for word."""
    run = handle.state
    if not (run.ended and run.origin.plan.startswith(CHECKLISTS)):
        return False
    return bool(handle.repository.journal.mirrored(handle.id, among=[_REPLACED]))
