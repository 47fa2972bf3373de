"""One run's loop: take in outcomes and requests, record what follows, perform what is begun."""

import os
import queue
import threading
import time

from planrun.engine import effects as fx
from planrun.engine import outcomes, schedule, steering
from planrun.engine.fold import Change
from planrun.errors import PlanrunError
from planrun.faults import fault_point
from planrun.runtime import launch, mirror
from planrun.runtime.intake import PlanWatch
from planrun.runtime.job import Job
from planrun.runtime.lanes import LanePool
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
        self._results: queue.SimpleQueue[tuple[Job, fx.Outcome]] = queue.SimpleQueue()

    def serve(self) -> None:
        while True:
            self._work_until_idle()
            launch.announce(self._places, self._id, None)
            self._lock.release()
            # A front end may have posted just now, and found the lock still taken.
            if not self._journal.inbox.has_open(self._id):
                return
            lock = launch.try_control(self._places, self._id)
            if lock is None:
                return
            self._lock = lock

    def _work_until_idle(self) -> None:
        launch.announce(self._places, self._id, os.getpid())
        self._run = self._journal.load(self._id)
        self._plan = PlanWatch(self._journal)
        self._made = self._journal.mirrored(self._id)
        with LanePool(self._places, self._run) as self._lanes:
            result, seen_version = None, None
            while True:
                version, wake_at = self._journal.version(), schedule.next_wake(self._run)
                due = wake_at is not None and wake_at <= time.time()
                if result or due or version != seen_version or self._plan.changed(self._run):
                    seen_version = version
                    self._step(result)
                if not self._jobs and schedule.next_wake(self._run) is None:
                    return
                try:
                    result = self._results.get(timeout=_POLL_S)
                except queue.Empty:
                    result = None

    def _step(self, result: tuple[Job, fx.Outcome] | None) -> None:
        change = Change(self._run, time.time())
        if result:
            job, outcome = result
            self._jobs.pop(job.op, None)
            outcomes.settle(change, job.op, outcome)
        self._plan.take_edits(change)
        replies = self._hear(change)
        if replies or mirror.pending(self._run, self._made):
            # A tick must never be in the file before it is in the journal, and the run must not
            # be seen to rest before the tick is in the file.
            with self._journal.database.transaction():
                self._journal.append(change)
                for key, refusal in replies:
                    self._journal.inbox.mark_heard(key, refusal)
            fault_point("journal:decided")
            self._plan.note_own_write(mirror.to_disk(self._journal, self._run))
            self._made = self._journal.mirrored(self._id)
            change = Change(self._run, time.time())
        schedule.advance(change)
        with self._journal.database.transaction():
            self._journal.append(change)
            self._journal.inbox.mark_done(self._id)
        if result and result[0].op not in self._run.ops:
            fault_point(f"{result[0].effect.type}:settled")
        self._lanes.release_ended(self._run)
        self._steer_jobs()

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
                job = Job(self._run.frozen(), number, self._places, self._lanes, wish)
                self._jobs[number] = job
                threading.Thread(target=self._perform, args=(job,), daemon=True).start()

    def _perform(self, job: Job) -> None:
        fault_point(f"{job.effect.type}:begun")
        outcome = perform(job)
        fault_point(f"{job.effect.type}:acted")
        self._results.put((job, outcome))
