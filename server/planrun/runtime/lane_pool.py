"""A repository's pool of lanes, and what each is known to hold."""

import json
import threading
import time
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from pathlib import Path

from planrun.engine.messages.effects import task_of
from planrun.engine.messages.phases import Phase
from planrun.engine.state.run import Run
from planrun.repo.checkout import Checkout
from planrun.repo.lane_worktree import LaneTree
from planrun.store.atomic_write import write_atomically
from planrun.store.locks import Lock
from planrun.store.paths import Paths

_UNWATCHED_S = 1
"""A person may change a lane that stands idle for longer, or whose task waits for them."""
_MOST_LANES = 16
"""Past this, a task that waits gives up its lane. Its work is under a ref in any case."""


@dataclass
class LaneRecord:
    """What is known of a lane. It is stored beside the lane, as `lane.json`."""

    lease: str | None = None
    """The effect that may be writing there. It outlasts a crash, as a lock would not."""
    quarantined: bool = False
    setup: str | None = None
    installed: list[str] = field(default_factory=list)
    """Untracked paths that setup or `copy` made."""
    unignored: dict[str, str] = field(default_factory=dict)
    """The digest of each file among those that git would add. Unchanged, it is never committed."""
    packages: str | None = None
    """The fingerprint of its dependency folders after setup."""
    outputs: list[str] = field(default_factory=list)
    """Ignored paths that this run's shell steps made."""
    builders: list[str] = field(default_factory=list)
    """The tasks that ended here while it had outputs. Their dependants get them in any lane."""
    run: str | None = None
    task: str | None = None
    """The last one that was here."""
    inherited: bool = False
    """From another run, whose shell steps may have installed things."""


@dataclass
class Lane:
    """A lane whose lock this process holds."""

    number: int
    folder: Path
    record: LaneRecord
    lock: Lock
    may_hold_work: bool = True
    """False while this controller knows that nothing in the lane needs saving."""
    idle_since: float = 0

    def tree(self, checkout: Checkout) -> LaneTree:
        # Some tools take a project's name from its folder.
        return LaneTree(self.folder / (checkout.git_dir.parent.name or "lane"), checkout)

    def save(self) -> None:
        _write_record(self.folder, self.record)


def read_record(folder: Path) -> LaneRecord:
    try:
        return LaneRecord(**json.loads((folder / "lane.json").read_text()))
    except FileNotFoundError:
        return LaneRecord()
    except (ValueError, TypeError):
        return LaneRecord(quarantined=True)


def _write_record(folder: Path, record: LaneRecord) -> None:
    write_atomically(folder / "lane.json", json.dumps(asdict(record)).encode())


def lanes_of(paths: Paths, run_id: str) -> list[Path]:
    """The folders of the lanes that this run was the last to use."""
    return [f for f in sorted(paths.lanes.glob("[0-9]*")) if read_record(f).run == run_id]


def quarantine_folder(folder: Path) -> None:
    """Quarantines a lane that no controller holds."""
    if lock := Lock.try_take(folder / "lock"):
        with lock:
            _write_record(folder, replace(read_record(folder), quarantined=True, lease=None))


def retire_lanes(paths: Paths, checkout: Checkout, run_id: str) -> None:
    """Removes a finished run's lanes, unless in use, quarantined or holding changes."""
    for folder in lanes_of(paths, run_id):
        if lock := Lock.try_take(folder / "lock"):
            with lock:
                lane = Lane(int(folder.name), folder, read_record(folder), lock)
                tree, record = lane.tree(checkout), lane.record
                if _is_free(record) and tree.remove_if_clean(record.unignored):
                    _write_record(folder, LaneRecord())


class LanePool:
    """The lanes that one controller holds. It keeps each until it exits."""

    def __init__(self, paths: Paths, run: Run) -> None:
        self._root, self._run_id = paths.lanes, run.origin.id
        self._held: list[Lane] = []
        self._guard = threading.Lock()
        for folder in self._root.glob("[0-9]*"):
            record = read_record(folder)
            if (record.lease or "").startswith(self._lease("")):
                self._hold(int(folder.name), Lock.take(folder / "lock"))
            elif record.run == self._run_id:
                self._try_to_hold(int(folder.name))
        self.release_ended(run)

    def close(self) -> None:
        for lane in self._held:
            lane.lock.release()

    def with_outputs(self) -> list[Lane]:
        """The lanes that hold ignored files which this run's shell steps built."""
        return [lane for lane in self._held if lane.record.outputs]

    def leased_to(self, effect_id: int) -> Lane | None:
        lease = self._lease(effect_id)
        return next((lane for lane in self._held if lane.record.lease == lease), None)

    def lease(self, run: Run, effect_id: int) -> Lane:
        """Gives the effect the lane that it has already, or else the best free one."""
        key = task_of(run.effects[effect_id].effect)
        with self._guard:
            lane = self.leased_to(effect_id) or self._best_lane(run, key)
            if lane.record.run != self._run_id:
                lane.record.run, lane.record.inherited = self._run_id, True
                lane.record.outputs, lane.record.builders = [], []
            if lane.record.lease is None and time.monotonic() - lane.idle_since > _UNWATCHED_S:
                lane.may_hold_work = True
            lane.record.task = key
            lane.record.lease = self._lease(effect_id)
            lane.save()
            return lane

    def quarantine(self, effect_id: int) -> None:
        """Never uses the effect's lane again: it may have a writer, or unsaved work."""
        with self._guard:
            if lane := self.leased_to(effect_id):
                lane.record.quarantined, lane.record.lease = True, None
                lane.save()

    def release_ended(self, run: Run) -> None:
        """Frees the lanes of the effects that have ended."""
        under_way = {None, *(self._lease(effect_id) for effect_id in run.effects)}
        with self._guard:
            for lane in self._held:
                if lane.record.lease not in under_way:
                    lane.record.lease, lane.idle_since = None, time.monotonic()
                    lane.save()
                task = run.tasks.get(lane.record.task or "")
                waits = task is not None and (task.gate or task.block or task.phase is Phase.FAILED)
                if lane.record.lease is None and (waits or run.rest):
                    lane.may_hold_work = True

    def _best_lane(self, run: Run, key: str | None) -> Lane:
        """A task's own lane, else that of a task that it follows, else any that nobody keeps."""
        needs = run.tasks[key].entry.needs if key else ()
        free = [lane for lane in self._held if _is_free(lane.record)]

        def is_kept(lane: Lane) -> bool:
            keeper = run.tasks.get(lane.record.task or "")
            return keeper is not None and keeper.key != key and not keeper.settled

        def rank(lane: Lane) -> tuple[bool, ...]:
            last = run.tasks.get(lane.record.task or "")
            goes_on = last is not None and last.phase is Phase.VERIFY and is_kept(lane)
            return goes_on, is_kept(lane), lane.record.task != key, lane.record.task not in needs

        best = min(free, key=rank, default=None)
        usable = sum(not lane.record.quarantined for lane in self._held)
        if best and not (is_kept(best) and usable < _MOST_LANES):
            return best
        return next(filter(None, map(self._try_to_hold, count(1))))

    def _try_to_hold(self, number: int) -> Lane | None:
        folder = self._root / str(number)
        if _is_free(read_record(folder)) and (lock := Lock.try_take(folder / "lock")):
            if _is_free(read_record(folder)):
                return self._hold(number, lock)
            lock.release()
        return None

    def _hold(self, number: int, lock: Lock) -> Lane:
        folder = self._root / str(number)
        self._held.append(Lane(number, folder, read_record(folder), lock))
        return self._held[-1]

    def _lease(self, effect_id: int | str) -> str:
        return f"{self._run_id}/{effect_id}"


def _is_free(record: LaneRecord) -> bool:
    return record.lease is None and not record.quarantined
