"""Carries a run on in an independent clone, for when its old workers cannot be proven gone."""

import shutil
import socket
import time
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from planrun.config.detect.copied_files import files_to_copy
from planrun.config.layers import PROJECT_FILE
from planrun.config.settings import Settings
from planrun.engine.messages import effects as fx
from planrun.engine.messages import events as ev
from planrun.engine.messages.requests import Pause
from planrun.engine.scheduling import advance
from planrun.engine.state.apply import Change
from planrun.engine.state.run import Run
from planrun.errors import PlanrunError
from planrun.repo.clone import clone_at
from planrun.repo.readiness import user_name
from planrun.runtime import controller_process
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.lane_pool import lanes_of, quarantine_folder
from planrun.runtime.plan_file import write_marks
from planrun.service.repository import Repository, RunHandle
from planrun.service.runs import send
from planrun.store.journal import StoredEvent
from planrun.store.paths import owner_id
from planrun.workers.process.handle import processes_in


@dataclass(frozen=True, slots=True)
class Preview:
    commit: str
    folder: Path
    lanes: list[Path]
    redone: list[str]
    """The tasks whose unaccepted work stays behind."""

    def lines(self) -> list[str]:
        return [
            f"A clone at {self.commit[:7]} goes in {self.folder}, with no remote.",
            "The run is paused there, and ends here. Its branch and saved work stay here.",
            *(f"Quarantined: {lane}" for lane in self.lanes),
            *(f"Task {name} starts afresh there." for name in self.redone),
        ]


def preview(handle: RunHandle, folder: Path) -> Preview:
    """Raises wherever recovery would be refused."""
    run, folder = handle.state, folder.resolve()
    if run.ended or run.cancelled or not run.head:
        raise PlanrunError("This run has nothing to recover. Run the plan to start another.")
    if handle.working:
        raise PlanrunError("The run's controller is at work. Pause the run first.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise PlanrunError(f"{folder} is not an empty folder. Name a new one.")
    if folder.is_relative_to(run.origin.home) or folder.is_relative_to(run.origin.checkout):
        raise PlanrunError(f"{folder} is inside the checkout. Name a folder outside it.")
    if unknown := _outside_effects(handle):
        raise PlanrunError(
            f"Task {unknown} may have had effects outside the repository, and the run has not "
            "accepted its outcome, so a clone could run it twice. Look at what it did, then resume "
            "the run and approve or skip that task."
        )
    redone = [t.spec.id for t in run.tasks.values() if t.attempts and not t.settled]
    return Preview(run.head, folder, lanes_of(handle.repository.paths, handle.id), redone)


def _outside_effects(handle: RunHandle) -> str | None:
    run = handle.state
    for task in run.tasks.values():
        if task.settled or not (task.spec.kind == "shell" or run.in_checkout(task)):
            continue
        working = task.effect_id is not None and isinstance(
            run.effects[task.effect_id].effect, fx.Work
        )
        started = working and processes_in(
            handle.repository.paths.effect_folder(handle.id, task.effect_id or 0)
        )
        if task.uncertain or started or (task.worker_finished and task.spec.kind == "shell"):
            return task.spec.id
    return None


def apply(handle: RunHandle, folder: Path) -> Path:
    """Gives the plan's path in the clone, where the run is paused."""
    send.require_may_steer()
    paths = handle.repository.paths
    handle.refresh()
    planned = preview(handle, folder)
    if handle.controller_pid is not None:
        send.send(handle, Pause())
    while handle.controller_pid is not None and handle.state.paused is not None:
        time.sleep(send.POLL_S)
        handle.refresh()
    seen = handle.seq
    # A controller says that it has gone a moment before it gives up its lock.
    while (lock := controller_process.try_control(paths, handle.id)) is None:
        if controller_process.controller_pid(paths, handle.id) is not None:
            raise PlanrunError("The run's controller is at work. Pause the run first.")
        time.sleep(send.POLL_S)
    with lock:
        try:
            handle.refresh()
            if handle.seq != seen:
                raise PlanrunError("The run has just moved on. Preview the recovery again.")
            origin = handle.state.origin
            branches = (origin.base_branch, origin.branch)
            clone_at(handle.repository.checkout.root, planned.folder, planned.commit, branches)
            _copy_untracked(handle.state, planned.folder)
            # The old run ends first: a crash in between must not leave two that can go on.
            records = handle.repository.journal.records(handle.id)
            _retire(handle, planned)
            _transplant(records, planned.folder)
        finally:
            controller_process.announce(paths, handle.id, None)
    return planned.folder / origin.plan


def _copy_untracked(run: Run, folder: Path) -> None:
    home = Path(run.origin.home)
    patterns = Settings.model_validate(run.settings).copy_files
    wanted = [home / run.origin.plan, home / PROJECT_FILE]
    for source in (*wanted, *files_to_copy(home, patterns)):
        target = folder / source.relative_to(home)
        if source.exists() and not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if source.is_dir() else shutil.copy2)(source, target)


def _retire(handle: RunHandle, planned: Preview) -> None:
    repository = handle.repository
    for effect_id in handle.state.effects:
        EffectContext.stop_processes(repository.paths.effect_folder(handle.id, effect_id))
    for lane in planned.lanes:
        quarantine_folder(lane)
    change = Change(handle.state.frozen(), time.time())
    by = f"{user_name(repository.checkout)}, who recovered it into {planned.folder}"
    change.emit(ev.CancelAsked(by, force=True))
    advance.advance(change)
    repository.journal.append(change)
    write_marks.to_disk(repository.journal, change.run)


def _transplant(records: list[StoredEvent], folder: Path) -> None:
    journal = Repository.at(folder).journal
    started = records[0].event
    assert isinstance(started, ev.RunStarted)
    where, host = str(folder), socket.gethostname()
    origin = replace(started.origin, home=where, checkout=where, host=host, owner=owner_id())
    started = structs.replace(started, origin=origin)
    run = journal.replay([replace(records[0], event=started), *records[1:]])
    change = Change(run, time.time())
    change.emit(ev.RunRecovered(), ev.RunLanded(run.head), ev.RunPaused("Recovered into a clone."))
    advance.advance(change)
    journal.create(started, change, records[1:])
    write_marks.to_disk(journal, run)
