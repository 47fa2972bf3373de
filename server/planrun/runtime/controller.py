"""One run's loop: take in outcomes and requests, record what follows, perform what is begun."""

import os
import queue
import threading
import time
from functools import partial

from planrun.engine import attempts, outcomes, permissions, schedule, steering
from planrun.engine import effects as fx
from planrun.engine.events import Spent
from planrun.engine.fold import Change
from planrun.engine.phases import Phase
from planrun.engine.requests import Continue, Retry
from planrun.errors import PlanrunError
from planrun.faults import fault_point
from planrun.runtime import launch, mirror, presence
from planrun.runtime.desk import Desk
from planrun.runtime.intake import PlanWatch
from planrun.runtime.job import Job
from planrun.runtime.lanes import LanePool
from planrun.runtime.notices import Advised, Asking, Departing, Finished, Notice, Spending
from planrun.runtime.perform import perform
from planrun.store.inbox import Letter
from planrun.store.journal import Journal
from planrun.store.locks import Lock
from planrun.store.places import Places

_POLL_S = 0.05


class Controller:
    def __init__(self, places: Places, run_id: str, lock: Lock) -> None:
        self._places, self._id, self._lock = places, run_id, lock
        self._journal = Journal(places.journal)
        self._jobs: dict[int, Job] = {}
        self._notices: queue.SimpleQueue[tuple[int, Notice]] = queue.SimpleQueue()
        self._desk = Desk()

    def serve(self) -> None:
        while True:
            may_return = self._work_until_idle()
            presence.announce(self._places, self._id, None)
            self._lock.release()
            # A front end may have posted just now, and found the lock still taken.
            if not may_return or not self._journal.inbox.has_open(self._id):
                return
            lock = launch.try_control(self._places, self._id)
            if lock is None:
                return
            self._lock = lock

    def _work_until_idle(self) -> bool:
        """False if it leaves on purpose while the run still has use for a controller."""
        presence.announce(self._places, self._id, os.getpid())
        self._run = self._journal.load(self._id)
        self._plan = PlanWatch(self._journal)
        self._made = self._journal.mirrored(self._id)
        with LanePool(self._places, self._run) as self._lanes:
            notice, seen_version, wake_at = None, None, None
            while self._places.journal.exists():
                version = self._journal.version()
                due = wake_at is not None and wake_at <= time.time()
                if notice or due or version != seen_version or self._plan.changed(self._run):
                    if seen_version is not None and self._should_make_way():
                        return False
                    seen_version = version
                    self._step(notice)
                    wake_at = schedule.next_wake(self._run)
                    if not self._jobs and wake_at is None and not self._waits_at_a_gate():
                        return True
                try:
                    notice = self._notices.get(timeout=_POLL_S if self._jobs else 2 * _POLL_S)
                except queue.Empty:
                    notice = None
        return False

    def _waits_at_a_gate(self) -> bool:
        """It stays, so that an approved step has the run's environment and not the approver's."""
        return self._run.rest == "waiting" and any(task.gate for task in self._run.tasks.values())

    def _should_make_way(self) -> bool:
        """Whoever retries may have just set a missing variable, so their controller takes over."""
        letters = () if self._jobs else self._journal.inbox.unheard(self._id)
        return any(isinstance(letter.request, Retry | Continue) for letter in letters) and any(
            task.block or task.phase is Phase.FAILED for task in self._run.tasks.values()
        )

    def _step(self, notice: tuple[int, Notice] | None) -> None:
        change = Change(self._run, time.time())
        ended = self._take(change, *notice) if notice else None
        self._desk.withdraw_orphans(change)
        self._plan.take_edits(change)
        replies = self._hear(change)
        self._desk.rule(change)
        if replies or mirror.pending(self._run, self._made):
            # A tick must never be in the file before it is in the journal, and the run must not
            # be seen to rest before the tick is in the file.
            with self._journal.database.transaction():
                self._journal.append(change)
                for key, refusal in replies:
                    self._journal.inbox.mark_heard(key, refusal)
            fault_point("journal:decided")
            self._desk.deliver(change.events)
            self._plan.note_own_write(mirror.to_disk(self._journal, self._run, self._made))
            change = Change(self._run, time.time())
        schedule.advance(change)
        with self._journal.database.transaction():
            self._journal.append(change)
            self._journal.inbox.mark_done(self._id)
        self._desk.deliver(change.events)
        if ended:
            fault_point(f"{ended.effect.type}:settled")
        self._lanes.release_ended(self._run)
        self._steer_jobs()

    def _take(self, change: Change, op: int, notice: Notice) -> Job | None:
        """Gives the job, if this was its last word."""
        key = fx.task_of(self._run.ops[op].effect) if op in self._run.ops else None
        match notice:
            case Finished(outcome):
                outcomes.settle(change, op, outcome)
                return self._jobs.pop(op, None)
            case Asking():
                self._desk.take(op, notice)
            case Advised(name, allow, reason):
                permissions.suggest(change, name, allow, reason)
            case Spending(spend) if op in self._run.ops:
                change.emit(Spent(key, spend))
            case Departing(text) if key and isinstance(self._run.ops[op].effect, fx.Work):
                attempts.deviate(change, key, text)
        return None

    def _hear(self, change: Change) -> list[tuple[str, str | None]]:
        replies = []
        for letter in self._journal.inbox.unheard(self._id):
            if steering.can_hear(self._run, letter.request):
                replies.append((letter.key, self._decide(change, letter)))
        return replies

    def _decide(self, change: Change, letter: Letter) -> str | None:
        under_way = set(self._run.ops)
        try:
            self._plan.adopt_for(change, letter.request)
            steering.decide(change, letter.request, letter.sender)
        except PlanrunError as refusal:
            return str(refusal)
        for op in under_way - set(self._run.ops):
            # A forced cancel: ask once, and wait for nothing.
            self._lanes.quarantine(op)
            Job.stop_processes(self._places.op(self._id, op))
            if job := self._jobs.pop(op, None):
                job.wish = "stop"
        return None

    def _steer_jobs(self) -> None:
        for number, op in self._run.ops.items():
            wish = schedule.wish(self._run, number)
            if number in self._jobs:
                self._jobs[number].wish = wish
            elif not (op.suspended and wish == "halt"):
                tell = partial(self._tell, number)
                job = Job(self._run.frozen(), number, self._places, self._lanes, tell)
                self._jobs[number] = job
                threading.Thread(target=self._perform, args=(job,), daemon=True).start()

    def _perform(self, job: Job) -> None:
        fault_point(f"{job.effect.type}:begun")
        outcome = perform(job)
        fault_point(f"{job.effect.type}:acted")
        job.tell(Finished(outcome))

    def _tell(self, op: int, notice: Notice) -> None:
        self._notices.put((op, notice))
