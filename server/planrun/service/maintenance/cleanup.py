"""Retires the records of runs that finished long ago. Branches and unaccepted work stay."""

import time
from pathlib import Path
from typing import NamedTuple

from planrun.engine.messages.phases import Phase
from planrun.engine.scheduling import reviews
from planrun.engine.state.run import Run
from planrun.runtime.opened.folder import delete_opened, opened_folders
from planrun.runtime.opened.save import holds_unsaved
from planrun.runtime.runs.repository import Repository
from planrun.runtime.runs.retire import retire_run
from planrun.service.evidence.boxless import needs_its_journal
from planrun.service.runs import send

KEPT_DAYS = 7


class Retention(NamedTuple):
    """Whether a run's records are kept."""

    run: str
    plan: Path
    kept_because: str | None
    files: Path | None = None
    """The folder of the files that its commits left out. It goes when the run is retired."""


def preview_cleanup(repository: Repository) -> list[Retention]:
    retentions, newest_of_plan = [], dict[Path, str]()
    for listed in repository.listed():
        newest = newest_of_plan.setdefault(listed.plan, listed.id) == listed.id
        run = repository.run(listed.id).state
        reason = _reason_to_keep(run, listed.ended_at, newest and listed.plan.exists())
        if reason is None and listed.plan.exists() and needs_its_journal(repository.checkout, run):
            reason = "the journal alone says that a task with no box is done"
        if reason is None and listed.plan.exists() and any(t.landed_as for t in run.tasks.values()):
            reason = "it was squashed or rebased, so its commits may not have all of its evidence"
        handle = repository.run(listed.id)
        for key, folder in opened_folders(handle).items() if reason is None else ():
            if holds_unsaved(handle, key):
                reason = f"{folder.tree.path} holds files of yours that it never got"
        if reason is None and (aside := repository.paths.set_aside(listed.id)).exists():
            reason = f"{aside} holds files that were moved out of the checkout"
        files = repository.paths.kept(listed.id)
        retentions.append(
            Retention(listed.id, listed.plan, reason, files if files.exists() else None)
        )
    return retentions


def clean_up(repository: Repository) -> list[Retention]:
    send.require_may_steer()
    retentions = preview_cleanup(repository)
    for retention in retentions:
        if retention.kept_because is None:
            delete_opened(repository.run(retention.run))
            retire_run(repository, retention.run)
    return retentions


def _reason_to_keep(run: Run, ended_at: float | None, is_newest: bool) -> str | None:
    unlanded = any(task.phase is Phase.DONE and not task.landed for task in run.tasks.values())
    unaccepted = any(t.saved_ref and t.phase is not Phase.DONE for t in run.tasks.values())
    if ended_at is None:
        return "it has not finished and landed"
    if unlanded or (run.cancelled and unaccepted):
        return "it has work that never landed"
    if ended_at > time.time() - KEPT_DAYS * 86400:
        return f"it ended less than {KEPT_DAYS} days ago"
    if is_newest and run.finished and reviews.owed(run):
        return "the plan's next run must review its work"
    return None
