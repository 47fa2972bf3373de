"""One effect being performed, with the processes that it starts."""

from functools import cached_property
from pathlib import Path

from planrun.config.settings import Settings
from planrun.engine.effects import task_of
from planrun.engine.schedule import Wish
from planrun.engine.state import Run, TaskRun
from planrun.errors import PlanrunError
from planrun.faults import fault_point
from planrun.repo.command import Git
from planrun.repo.locate import Checkout, find_checkout
from planrun.runtime.lanes import LanePool
from planrun.store.files import private_folder
from planrun.store.places import Places
from planrun.workers.supervised import Command, Exit, Supervised

OUTPUT_SHOWN_BYTES = 16_000
_POLL_S = 0.05


class Interrupted(Exception):
    """The run no longer wants this effect, and its processes are gone."""


class Frozen(Exception):
    """The run is paused, and the shell step is frozen."""


class ProcessLost(Exception):
    def __init__(self, *, proven_gone: bool) -> None:
        self.proven_gone = proven_gone


def processes_in(folder: Path) -> list[Supervised]:
    """Oldest first."""
    return [Supervised(path) for path in sorted(folder.glob("[0-9]*-*"))]


class Job:
    def __init__(self, run: Run, op: int, places: Places, lanes: LanePool, wish: Wish) -> None:
        self.run, self.op, self.places, self.lanes = run, op, places, lanes
        self.effect = run.ops[op].effect
        self.wish = wish
        """Kept up to date by the controller's thread."""

    @cached_property
    def folder(self) -> Path:
        return private_folder(self.places.op(self.run.origin.id, self.op))

    @cached_property
    def settings(self) -> Settings:
        return Settings.model_validate(self.run.settings)

    @cached_property
    def checkout(self) -> Checkout:
        root = Path(self.run.origin.checkout)
        found = find_checkout(root)
        if found is None or found.root != root or found.git_dir != self.places.git_dir:
            raise PlanrunError(
                f"The checkout {root} is gone. Move it back, or cancel the run: "
                f"its accepted work is on {self.run.origin.branch}."
            )
        return found

    @property
    def git(self) -> Git:
        return Git(self.checkout.root)

    @property
    def task(self) -> TaskRun | None:
        key = task_of(self.effect)
        return self.run.tasks[key] if key else None

    @property
    def refs(self) -> str:
        return f"refs/planrun/{self.run.origin.id}"

    def say(self, activity: str) -> None:
        """What the effect is doing just now. It is for display, so it is not journalled."""
        (self.folder / "activity").write_text(activity, errors="replace")

    def execute(self, label: str, command: Command) -> tuple[Supervised, Exit]:
        process = self.launch(label, command)
        ended = self.wait_for(process)
        if ended.reason == "stopped" and self.wish != "go":
            raise Interrupted
        return process, ended

    def launch(self, label: str, command: Command) -> Supervised:
        if self.wish != "go":
            raise Interrupted
        process = Supervised(self.folder / f"{len(processes_in(self.folder)):03}-{label}")
        process.start(command)
        fault_point(f"{label}:launched")
        return process

    def wait_for(self, process: Supervised, *, freezable: bool = False) -> Exit:
        while process.alive:
            halting = freezable and self.wish == "halt"
            if halting and process.frozen:
                raise Frozen
            if self.wish != "go" and not halting:
                process.stop()
            elif halting != process.frozen:
                process.freeze(halting)
            process.wait(_POLL_S)
        if process.exit is None:
            raise ProcessLost(proven_gone=process.abandon())
        return process.exit

    def take_over(self, label: str | None = None) -> Supervised | None:
        """Ends what an earlier controller left running for this effect.

        The one process with `label` is spared and returned, if it ever started.
        """
        spared = None
        for process in processes_in(self.folder):
            if process.revoke_unless_begun():
                continue
            if process.folder.name.partition("-")[2] == label:
                spared = process
            else:
                process.stop()
                self.wait_for(process)
        return spared

    @staticmethod
    def stop_processes(folder: Path) -> None:
        for process in processes_in(folder):
            process.stop()
