"""Moves a run into an independent clone, and ends it where it was."""

import shutil
import socket
import time
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from planrun.config.copied_files import files_to_copy
from planrun.config.layers import PROJECT_FILE
from planrun.engine.messages import events as ev
from planrun.engine.scheduling import advance
from planrun.engine.state.apply import Change
from planrun.engine.state.plan_marks import marked
from planrun.engine.state.run import Run
from planrun.errors import PlanrunError
from planrun.repo.checkout import user_name
from planrun.repo.new_repository import clone_at
from planrun.runtime import controller_process, stored_settings
from planrun.runtime.lanes.lane_pool import lanes_of, quarantine_folder
from planrun.runtime.plan_file import write_marks
from planrun.runtime.plan_file.read import plan_path, read_text
from planrun.runtime.runs.outside_plans import sole_run
from planrun.runtime.runs.repository import Repository, RunHandle
from planrun.store.journal import StoredEvent
from planrun.store.paths import owner_id
from planrun.workers.process.handle import stop_processes
from planrun.workers.process.machine import machine_id

_POLL_S = 0.02


def lanes_to_quarantine(handle: RunHandle) -> list[Path]:
    return lanes_of(handle.repository.paths, handle.id)


def move_to_clone(handle: RunHandle, folder: Path, commit: str) -> None:
    """The run must have no controller. It is left paused in the clone, at `commit`."""
    paths, seen = handle.repository.paths, handle.seq
    # A controller says that it has gone a moment before it gives up its lock.
    while (lock := controller_process.try_control(paths, handle.id)) is None:
        if controller_process.controller_pid(paths, handle.id) is not None:
            raise PlanrunError("The run's controller is at work. Pause the run first.")
        time.sleep(_POLL_S)
    with lock:
        try:
            handle.refresh()
            if handle.seq != seen:
                raise PlanrunError("The run has just moved on. Preview the recovery again.")
            origin = handle.state.origin
            branches = (origin.base_branch, origin.branch)
            clone_at(handle.repository.root, folder, commit, branches)
            _copy_untracked(handle.state, folder)
            _bring_plan_edits(handle.state, folder)
            # The old run ends first: a crash in between must not leave two that can go on.
            records = handle.repository.journal.records(handle.id)
            _end_old_run(handle, folder)
            _create_in_clone(records, folder)
        finally:
            controller_process.announce(paths, handle.id, None)


def _copy_untracked(run: Run, folder: Path) -> None:
    home = Path(run.origin.home)
    patterns = stored_settings.load(run.settings).copy_files
    wanted = [home / run.origin.plan, home / PROJECT_FILE]
    for source in (*wanted, *files_to_copy(home, patterns)):
        target = folder / source.relative_to(home)
        if source.exists() and not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if source.is_dir() else shutil.copy2)(source, target)


def _bring_plan_edits(run: Run, folder: Path) -> None:
    """The edits that the run has taken up and not yet committed, which it would else take back."""
    path = folder / run.origin.plan
    if path.is_file() and not run.origin.plan_ignored:
        text, encoding = read_text(path)
        if marked(run, text) != (wanted := marked(run, run.plan_text)):
            write_marks.replace_text(path, encoding, text, wanted)


def _end_old_run(handle: RunHandle, folder: Path) -> None:
    repository = handle.repository
    for effect_id in handle.state.effects:
        stop_processes(repository.paths.effect_folder(handle.id, effect_id))
    for lane in lanes_to_quarantine(handle):
        quarantine_folder(lane)
    change = Change(handle.state.frozen(), time.time())
    by = f"{user_name(repository.checkout)}, who recovered it into {folder}"
    change.emit(ev.CancelAsked(by, force=True))
    advance.advance(change)
    repository.journal.append(change)
    write_marks.to_disk(repository.journal, change.run)


def _create_in_clone(records: list[StoredEvent], folder: Path) -> None:
    clone = Repository.at(folder)
    journal = clone.journal
    started = records[0].event
    assert isinstance(started, ev.RunStarted)
    origin = replace(started.origin, home=str(folder), checkout=str(folder), owner=owner_id())
    origin = replace(origin, host=socket.gethostname(), machine=machine_id())
    started = structs.replace(started, origin=origin)
    run = journal.replay([replace(records[0], event=started), *records[1:]])
    change = Change(run, time.time())
    change.emit(ev.RunRecovered(), ev.RunLanded(run.head), ev.RunPaused("Recovered into a clone."))
    advance.advance(change)
    with sole_run(clone, plan_path(run)):
        journal.create(started, change, records[1:])
    write_marks.to_disk(journal, run)
