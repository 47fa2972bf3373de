"""Parts the runs of an earlier checklist from the one that its file holds now."""

from pathlib import Path

from planrun.engine.state.plan_marks import marks_of
from planrun.engine.state.run import Run
from planrun.plan.model import Plan
from planrun.runtime.plan_file.read import title_of
from planrun.runtime.runs.repository import Repository, RunHandle
from planrun.store.chat.folders import CHECKLISTS

_REPLACED = "checklist-replaced"
"""Kept among the names of the run's marks that have reached the file."""


def note_replaced(repository: Repository, path: Path) -> None:
    """Records that the file's runs were of an earlier checklist, and drops their pending ticks."""
    for listed in repository.listed(path):
        if not repository.journal.mirrored(listed.id, among=[_REPLACED]):
            marks = marks_of(repository.run(listed.id).state)
            repository.journal.note_mirrored(listed.id, [*marks, _REPLACED])


def was_replaced(handle: RunHandle) -> bool:
    """Whether a chat has replaced the run's checklist, even with the very same text."""
    run, journal = handle.state, handle.repository.journal
    ended = run.ended and run.origin.plan.startswith(CHECKLISTS)
    return ended and bool(journal.mirrored(handle.id, among=[_REPLACED]))


def is_of_an_earlier_checklist(run: Run, plan: Plan, path: Path) -> bool:
    """Whether the checklist was replaced by hand, which `note_replaced` never hears of.

    A step that comes again in a new checklist is new work, however it is worded.
    """
    if not (run.ended and run.origin.plan.startswith(CHECKLISTS)):
        return False
    then = {task.spec.title for task in run.tasks.values() if not task.is_fix_task}
    return run.title != title_of(plan, path) or then != {task.spec.title for task in plan.tasks}
