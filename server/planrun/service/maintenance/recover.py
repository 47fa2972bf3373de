"""Carries a run on in an independent clone, for when its old workers cannot be proven gone."""

import time
from pathlib import Path
from typing import NamedTuple

from planrun.engine.messages import effects as fx
from planrun.engine.messages.requests import Pause
from planrun.engine.rules import checkout
from planrun.errors import PlanrunError
from planrun.runtime.runs.recover import lanes_to_quarantine, move_to_clone
from planrun.runtime.runs.repository import RunHandle
from planrun.service.runs import send
from planrun.workers.process.handle import processes_in


class RecoveryPreview(NamedTuple):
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


def preview_recovery(handle: RunHandle, folder: Path) -> RecoveryPreview:
    """What `recover_run` would do. Raises wherever that would be refused."""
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
    return RecoveryPreview(run.head, folder, lanes_to_quarantine(handle), redone)


def _outside_effects(handle: RunHandle) -> str | None:
    """The id of an unaccepted task that may have changed something outside its lane."""
    run = handle.state
    for task in run.tasks.values():
        if task.settled or not checkout.is_uncertain_if_lost(run, task):
            continue
        effect_id, started = task.effect_id, False
        if effect_id is not None and isinstance(run.effects[effect_id].effect, fx.Work):
            folder = handle.repository.paths.effect_folder(handle.id, effect_id)
            started = bool(processes_in(folder))
        if task.uncertain or started or (task.worker_finished and task.spec.kind == "shell"):
            return task.spec.id
    return None


def recover_run(handle: RunHandle, folder: Path) -> Path:
    """Gives the plan's path in the clone, where the run is paused."""
    send.require_may_steer()
    handle.refresh()
    planned = preview_recovery(handle, folder)
    if handle.controller_pid is not None:
        send.send(handle, Pause())
    while handle.controller_pid is not None and handle.state.paused is not None:
        time.sleep(send.POLL_S)
        handle.refresh()
    move_to_clone(handle, planned.folder, planned.commit)
    return planned.folder / (handle.state.origin.plan_outside or handle.state.origin.plan)
