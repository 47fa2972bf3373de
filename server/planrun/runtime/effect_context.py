"""What an effect is performed with: its copy of the run, its folder, and its processes."""

import json
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

import msgspec

from planrun.config.settings import Settings
from planrun.engine.messages.effects import task_of
from planrun.engine.messages.kept import Kept
from planrun.engine.scheduling.advance import Wish, wish
from planrun.engine.state.run import Run, TaskRun
from planrun.errors import PlanrunError
from planrun.fault_points import fault_point
from planrun.plan.durations import parse_duration
from planrun.repo import history
from planrun.repo.checkout import Checkout, find_checkout
from planrun.repo.git import Git
from planrun.runtime import masking, stored_settings
from planrun.runtime.check_turns import CheckTurns
from planrun.runtime.lanes.lane_pool import LanePool
from planrun.runtime.notices import Notice
from planrun.secrets.scanner import Scanner
from planrun.store.atomic_write import private_folder, write_atomically
from planrun.store.paths import Paths
from planrun.workers.process.handle import Command, Exit, Label, Supervised, processes_in

_POLL_S = 0.05
Watch = Callable[[Supervised], None]
"""Called again and again while a command runs."""


class Interrupted(Exception):
    """The run no longer wants this effect, and its processes are gone."""


class Frozen(Exception):
    """The run is paused, and the shell step is frozen."""


class ProcessLost(Exception):
    """A supervisor died without recording how its command ended."""

    def __init__(self, *, proven_gone: bool) -> None:
        self.proven_gone = proven_gone


class EffectContext:
    """Made by the controller for each effect, and used by that effect's thread."""

    def __init__(
        self,
        run: Run,
        effect_id: int,
        paths: Paths,
        lanes: LanePool,
        tell: Callable[[Notice], None],
        turns: CheckTurns | None = None,
    ) -> None:
        self.turns = turns or CheckTurns()
        self.run, self.effect_id = run, effect_id
        self.paths, self.lanes, self.tell = paths, lanes, tell
        self.effect = run.effects[effect_id].effect
        self.wish: Wish = wish(run, effect_id)
        """Kept up to date by the controller's thread."""
        self.closing = False
        self.tries_unconfined = False
        """Set while a command that failed at the start is tried outside the sandbox."""
        self._launching = threading.Lock()

    @cached_property
    def folder(self) -> Path:
        return private_folder(self.paths.effect_folder(self.run.origin.id, self.effect_id))

    @cached_property
    def settings(self) -> Settings:
        return stored_settings.load(self.run.settings)

    @cached_property
    def checkout(self) -> Checkout:
        root = Path(self.run.origin.checkout)
        found = find_checkout(root)
        if found is None or found.root != root or found.git_dir != self.paths.git_dir:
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
    def timeout_s(self) -> float | None:
        own = self.task.spec.timeout_s if self.task else None
        return self.settings.timeout_s if own is None else parse_duration(str(own))

    @property
    def refs(self) -> str:
        """The prefix of the refs under which this run keeps commits."""
        return f"refs/planrun/{self.run.origin.id}"

    def keep(self, name: str, commit: str) -> str:
        """Keeps a commit under one of this run's refs, and gives that ref."""
        return history.keep(self.git, f"{self.refs}/{name}", commit)

    @cached_property
    def scanner(self) -> Scanner:
        return masking.scanner_for(self.run, self.paths)

    def mask(self, text: str) -> str:
        return masking.mask(self.run, self.scanner, text)

    @property
    def kept(self) -> Path:
        return self.paths.kept(self.run.origin.id)

    def name_kept(self, kept: Kept) -> None:
        """Has the run tell the user of it when the effect ends, even after a crash."""
        is_somebody_elses = kept.cause in ("found", "stray", "checkout-changed", "settings-changed")
        kept = replace(kept, task=None if is_somebody_elses else task_of(self.effect))
        records = msgspec.to_builtins(list(dict.fromkeys((*self.all_kept(), kept))))
        write_atomically(self.folder / "kept.json", json.dumps(records).encode())

    def all_kept(self) -> tuple[Kept, ...]:
        record = self.paths.effect_folder(self.run.origin.id, self.effect_id) / "kept.json"
        stored = json.loads(record.read_text()) if record.exists() else []
        return msgspec.convert(stored, tuple[Kept, ...])

    def say(self, activity: str) -> None:
        """Records what the effect is doing just now. It is for display, so it is not journalled."""
        with suppress(OSError):
            (self.folder / "activity.new").write_text(self.mask(activity), errors="replace")
            (self.folder / "activity.new").replace(self.folder / "activity")

    def stop_if_unwanted(self) -> None:
        if self.wish != "go":
            raise Interrupted

    def execute(
        self, label: Label, command: Command, watch: Watch | None = None
    ) -> tuple[Exit, str]:
        """Runs a command under a supervisor, to its end. Also gives the end of its output."""
        process = self.launch(label, command)
        ended = self.wait_for(process, meanwhile=partial(watch, process) if watch else None)
        if ended.reason == "stopped" and self.wish != "go":
            raise Interrupted
        return ended, process.output

    def launch(self, label: Label, command: Command) -> Supervised:
        """Starts a command under a supervisor. `label` says what it is for."""
        self.stop_if_unwanted()
        self.turns.note_launch(self.effect_id)
        with self._launching:
            process = Supervised(self.folder / f"{len(processes_in(self.folder)):03}-{label}")
            process.start(command)
        fault_point(f"{label}:launched")
        return process

    def wait_for(
        self,
        process: Supervised,
        *,
        freezable: bool = False,
        meanwhile: Callable[[], None] | None = None,
    ) -> Exit:
        """Waits for a process, and stops or freezes it when the run wishes that."""
        while process.alive:
            if meanwhile:
                meanwhile()
            halting = freezable and self.wish == "halt"
            if halting and process.frozen:
                raise Frozen
            self.turns.look_for_a_port()
            gives_way = self.turns.turn_of(self.effect_id).must_give_way
            if gives_way or (self.wish != "go" and not halting):
                process.stop()
            elif halting != process.frozen:
                process.freeze(halting)
            process.wait(_POLL_S)
        if process.exit is None:
            raise ProcessLost(proven_gone=process.abandon())
        return process.exit

    def take_over(self, label: Label | None = None) -> Supervised | None:
        """Ends what an earlier controller left running for this effect.

        The one process with `label` is spared and returned, if it ever started.
        """
        spared = None
        for process in processes_in(self.folder):
            if process.revoke_unless_begun():
                continue
            if process.label == label:
                spared = process
            else:
                self.wait_for(process, meanwhile=process.stop)
        in_lane = self.task is None or not self.run.in_checkout(self.task) or label != "worker"
        if spared and in_lane and self.lanes.leased_to(self.effect_id) is None:
            # The repository or the state folder has moved, and no other lane has its work.
            spared.stop()
            raise ProcessLost(proven_gone=spared.exit is not None)
        return spared
