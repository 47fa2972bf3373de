"""A repository's pool of lanes, and what each is known to hold."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from planrun.engine.messages.effects import task_of
from planrun.engine.messages.phases import Phase
from planrun.engine.state.run import Run
from planrun.errors import PlanrunError
from planrun.repo import git_crypt, snapshot
from planrun.repo.checkout import Checkout, find_checkout
from planrun.repo.files import remove
from planrun.repo.lanes.lane_worktree import LaneTree, submodules
from planrun.runtime.lanes.lane_record import LaneRecord, read_record, write_record
from planrun.store.locks import Lock
from planrun.store.paths import Paths
from planrun.workers.process.environment import own_bun_cache

_UNWATCHED_S = 1
"""A person may change a lane that stands idle for longer, or whose task waits for them."""
_MOST_LANES = 16
"""Past this, a task that waits gives up its lane. Its work is under a ref in any case."""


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
        write_record(self.folder, self.record)


def lanes_of(paths: Paths, run_id: str) -> list[Path]:
    """The folders of the lanes that this run was the last to use."""
    return [folder for folder in _folders(paths) if read_record(folder).run == run_id]


def _folders(paths: Paths) -> list[Path]:
    return [folder for pool in paths.lane_pools for folder in sorted(pool.glob("[0-9]*"))]


def quarantine_folder(folder: Path) -> None:
    """Quarantines a lane that no controller holds."""
    if lock := Lock.try_take(folder / "lock"):
        with lock:
            write_record(folder, replace(read_record(folder), quarantined=True, lease=None))


def retire_lanes(paths: Paths, checkout: Checkout, run_id: str) -> None:
    """Removes a finished run's lanes, unless in use, quarantined or holding changes."""
    for folder in lanes_of(paths, run_id):
        if lock := Lock.try_take(folder / "lock"):
            with lock:
                lane = Lane(int(folder.name), folder, read_record(folder), lock)
                tree, record = lane.tree(checkout), lane.record
                # A submodule's own commits and stashes live and die with the lane.
                if _is_free(record) and _is_clean(tree, record) and not submodules(tree.path):
                    _delete(tree)
                    write_record(folder, LaneRecord())


def _delete(tree: LaneTree) -> None:
    remove(own_bun_cache(tree.path))
    tree.delete()


def _is_clean(tree: LaneTree, record: LaneRecord) -> bool:
    if not tree.exists:
        return False
    git, head = tree.git, tree.git("rev-parse", "HEAD")
    if record.take_stock(git):
        return False
    with snapshot.compare(git, tree.own_git_dir, head, record.unchanged(tree.path)) as found:
        has_files = found.new.files or found.new.repositories or git("diff", "--name-only", head)
    return not (has_files or tree.private.set_apart() or tree.private.head_besides(head))


class LanePool:
    """The lanes that one controller holds. It keeps each until it exits."""

    def __init__(self, paths: Paths, run: Run) -> None:
        self._root, self._run_id = paths.lanes, run.origin.id
        self._worktrees_lock = paths.worktrees_lock
        self._checkout = find_checkout(Path(run.origin.checkout))
        self._held: list[Lane] = []
        self._guard = threading.Lock()
        for folder in _folders(paths):
            record = read_record(folder)
            if (record.lease or "").startswith(self._lease("")):
                self._hold(folder, Lock.take(folder / "lock"))
            elif record.run == self._run_id:
                self._try_to_hold(folder)
        self.release_ended(run)

    def close(self) -> None:
        for lane in self._held:
            lane.lock.release()

    def with_outputs(self) -> list[Lane]:
        """The lanes that hold files which this run's shell steps built."""
        return [lane for lane in self._held if lane.record.built]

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
                lane.record.builders = []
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

    @property
    def are_decrypted(self) -> bool:
        """Whether git-crypt has unlocked the checkout, and so the lanes."""
        return self._checkout is not None and git_crypt.has_keys(git_crypt.keys_of(self._checkout))

    def delete_decrypted(self, run: Run) -> None:
        """For a run at rest, since the user's `git-crypt lock` would not reach its lanes.

        One stays if it is in use, or holds work or what later tasks need.
        """
        if self._checkout is None or not self.are_decrypted:
            return
        with self._guard, Lock.take(self._worktrees_lock):
            for lane in self._held:
                tree, record = lane.tree(self._checkout), lane.record
                if not _is_free(record) or (record.built and run.to_do and not run.ended):
                    continue
                with suppress(PlanrunError, OSError):
                    if _is_clean(tree, record) and not tree.has_work_in_submodules():
                        _delete(tree)
                        lane.record = LaneRecord()
                        lane.save()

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
        taken = {lane.number for lane in self._held}
        folders = (self._root / str(number) for number in count(1) if number not in taken)
        return next(filter(None, map(self._try_to_hold, folders)))

    def _try_to_hold(self, folder: Path) -> Lane | None:
        if _is_free(read_record(folder)) and (lock := Lock.try_take(folder / "lock")):
            if _is_free(read_record(folder)):
                return self._hold(folder, lock)
            lock.release()
        return None

    def _hold(self, folder: Path, lock: Lock) -> Lane:
        self._held.append(Lane(int(folder.name), folder, read_record(folder), lock))
        return self._held[-1]

    def _lease(self, effect_id: int | str) -> str:
        return f"{self._run_id}/{effect_id}"


def _is_free(record: LaneRecord) -> bool:
    return record.lease is None and not record.quarantined
