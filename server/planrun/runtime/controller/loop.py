"""One run's loop: take in outcomes and requests, record what follows, perform what is begun."""

import os
import queue
import threading
import time
from collections.abc import Set
from contextlib import closing
from functools import partial
from pathlib import Path

from planrun.engine.commands import decide
from planrun.engine.messages import effects as fx
from planrun.engine.messages.events import ChecksCollided, Spent, WorkKept
from planrun.engine.messages.phases import Phase
from planrun.engine.messages.requests import Continue, Retry
from planrun.engine.outcomes import attempts, run
from planrun.engine.scheduling import advance, permissions, spare_lanes
from planrun.engine.scheduling.queue import note_candidate
from planrun.engine.state.apply import Change
from planrun.errors import PlanrunError
from planrun.fault_points import fault_point
from planrun.repo import search
from planrun.repo.git import Git
from planrun.runtime import controller_process, masking, notices, stored_settings
from planrun.runtime.check_turns import CheckTurns
from planrun.runtime.controller.permission_queue import PermissionQueue
from planrun.runtime.controller.plan_watch import PlanWatch
from planrun.runtime.effect_context import EffectContext
from planrun.runtime.effects.perform import perform
from planrun.runtime.lanes.lane_pool import LanePool
from planrun.runtime.notices import Notice
from planrun.runtime.notifications.notifier_process import NotifierStarter
from planrun.runtime.plan_file import write_marks
from planrun.runtime.sandbox.choice import note_sandbox
from planrun.store.inbox import InboxItem
from planrun.store.journal import Journal
from planrun.store.locks import Lock
from planrun.store.paths import Paths
from planrun.workers.process.handle import stop_processes
from planrun.workers.process.ports import PortWatch

_POLL_S = 0.05


class Controller:
    def __init__(self, paths: Paths, run_id: str, lock: Lock) -> None:
        self._paths, self._id, self._lock = paths, run_id, lock
        self._journal = Journal(paths.journal)
        self._contexts: dict[int, EffectContext] = {}
        self._notices: queue.SimpleQueue[tuple[int, Notice]] = queue.SimpleQueue()
        self._permissions = PermissionQueue()

    def serve(self) -> None:
        """Works until the run needs no controller, then gives up its lock."""
        while True:
            may_return = self._work_until_idle()
            controller_process.announce(self._paths, self._id, None)
            self._lock.release()
            # A front end may have posted just now, and found the lock still taken.
            if not may_return or not self._journal.inbox.has_open(self._id):
                return
            if (lock := controller_process.try_control(self._paths, self._id)) is None:
                return
            self._lock = lock

    def _work_until_idle(self) -> bool:
        """Gives False if it leaves on purpose while the run still needs a controller."""
        controller_process.announce(self._paths, self._id, os.getpid())
        self._run = self._journal.load(self._id)
        ports = PortWatch(self._id, self._in_the_project)
        self._turns = CheckTurns(ports, one_at_a_time=self._run.checks_take_turns)
        self._plan = PlanWatch(self._journal)
        self._made = self._journal.mirrored(self._id)
        notifier = NotifierStarter(self._paths, self._id, Path(self._run.origin.home))
        with closing(LanePool(self._paths, self._run)) as self._lanes:
            notice, seen_version, wake_at = None, None, None
            while self._paths.journal.exists():
                notifier.ensure()
                version = self._journal.version()
                due = wake_at is not None and wake_at <= time.time()
                if notice or due or version != seen_version or self._plan.changed(self._run):
                    if seen_version is not None and self._should_make_way():
                        return False
                    seen_version = version
                    self._step(notice)
                    wake_at = advance.next_wake(self._run)
                    if not self._contexts and wake_at is None and not self._waits_at_a_gate():
                        notifier.ensure()
                        return True
                try:
                    notice = self._notices.get(timeout=_POLL_S if self._contexts else 2 * _POLL_S)
                except queue.Empty:
                    notice = None
        return False

    def _in_the_project(self, numbers: Set[int]) -> set[int]:
        git = Git(Path(self._run.origin.checkout))
        return set(map(int, search.words_among(git, self._run.head, map(str, numbers))))

    def _waits_at_a_gate(self) -> bool:
        """At a gate it stays, so that the approved step has the run's own environment."""
        return self._run.rest == "waiting" and any(task.gate for task in self._run.tasks.values())

    def _should_make_way(self) -> bool:
        """Whether to leave a retry to a new controller.

        Whoever retries may have just set a missing variable, so their controller takes over.
        """
        items = () if self._contexts else self._journal.inbox.unheard(self._id)
        return any(isinstance(item.request, Retry | Continue) for item in items) and any(
            task.block or task.phase is Phase.FAILED for task in self._run.tasks.values()
        )

    def _step(self, notice: tuple[int, Notice] | None) -> None:
        """Turns a notice, requests and plan edits into events, then begins what can begin."""
        change = Change(self._run, time.time(), mask=self._mask)
        ended = self._take(change, *notice) if notice else None
        self._permissions.withdraw_orphans(change)
        self._plan.take_edits(change)
        replies = self._hear(change)
        self._permissions.rule(change)
        frees_a_decrypted_lane = ended is not None and self._lanes.are_decrypted
        if replies or frees_a_decrypted_lane or write_marks.pending(self._run, self._made):
            # A tick must never be in the file before it is in the journal, and the run must not
            # be seen to rest before the tick is in the file.
            with self._journal.database.transaction():
                self._journal.append(change)
                for key, refusal in replies:
                    self._journal.inbox.mark_heard(key, refusal)
            fault_point("journal:decided")
            self._permissions.deliver(change.events)
            self._plan.note_own_write(write_marks.to_disk(self._journal, self._run, self._made))
            change = Change(self._run, time.time(), mask=self._mask)
        if frees_a_decrypted_lane:
            self._lanes.release_ended(self._run)
        advance.advance(change)
        if self._run.rest:
            # Before the rest is seen, upon which the user may lock the checkout.
            self._lanes.delete_decrypted(self._run)
        if any(self._starts_commands(number) for number in self._run.effects):
            masking.note_environment(self._paths, self._id)
            note_sandbox(change, stored_settings.load(self._run.settings))
        with self._journal.database.transaction():
            self._journal.append(change)
            self._journal.inbox.mark_done(self._id)
        self._permissions.deliver(change.events)
        if ended:
            fault_point(f"{ended.effect.type}:settled")
        self._lanes.release_ended(self._run)
        self._start_and_steer_effects()
        # Only now, so that a check which is to stop does not begin.
        self._turns.forget_all_but(self._run.effects)

    def _starts_commands(self, effect_id: int) -> bool:
        begun = self._run.effects[effect_id]
        is_new = effect_id not in self._contexts and not begun.suspended
        return is_new and not isinstance(begun.effect, fx.MOVES_A_BRANCH)

    def _mask(self, text: str) -> str:
        return masking.mask(self._run, masking.scanner_for(self._run, self._paths), text)

    def _take(self, change: Change, effect_id: int, notice: Notice) -> EffectContext | None:
        """Turns an effect's notice into events. Gives its context if the effect has ended."""
        begun = self._run.effects.get(effect_id)
        key = fx.task_of(begun.effect) if begun else None
        match notice:
            case notices.Finished(outcome, kept):
                change.emit(*(WorkKept(each) for each in kept if each not in self._run.kept))
                run.settle(change, effect_id, outcome)
                return self._contexts.pop(effect_id, None)
            case notices.PermissionRequest():
                self._permissions.take(effect_id, notice)
            case notices.Advised(name, allow, reason):
                permissions.suggest(change, name, allow, reason)
            case notices.LaneReady() if begun:
                spare_lanes.begin(change)
            case notices.CandidateMade(commit):
                note_candidate(change, effect_id, commit)
            case notices.Collided(why) if not self._run.collided:
                change.emit(ChecksCollided(change.mask(why)))
            case notices.Spending(spend) if begun:
                change.emit(Spent(key, spend))
            case notices.Deviation(text) if key and begun and isinstance(begun.effect, fx.Work):
                attempts.deviate(change, key, change.mask(text))
        return None

    def _hear(self, change: Change) -> list[tuple[str, str | None]]:
        """Decides on the requests in the inbox. Gives each one's key, and its refusal if any."""
        return [
            (item.key, self._decide(change, item))
            for item in self._journal.inbox.unheard(self._id)
            if decide.can_hear(self._run, item.request)
        ]

    def _decide(self, change: Change, item: InboxItem) -> str | None:
        under_way = set(self._run.effects)
        try:
            self._plan.adopt_for(change, item.request)
            decide.decide(change, item.request, item.sender)
        except PlanrunError as refusal:
            return str(refusal)
        for effect_id in under_way - set(self._run.effects):
            # A forced cancel: ask once, and wait for nothing.
            self._lanes.quarantine(effect_id)
            stop_processes(self._paths.effect_folder(self._id, effect_id))
            if ctx := self._contexts.pop(effect_id, None):
                ctx.wish = "stop"
                change.emit(*map(WorkKept, ctx.all_kept()))
        return None

    def _start_and_steer_effects(self) -> None:
        for number, begun in self._run.effects.items():
            wish = advance.wish(self._run, number)
            if number in self._contexts:
                self._contexts[number].wish = wish
            elif not (begun.suspended and wish == "halt"):
                now, tell = self._run.frozen(), partial(self._tell, number)
                ctx = EffectContext(now, number, self._paths, self._lanes, tell, self._turns)
                if isinstance(begun.effect, fx.Verify | fx.CheckHead):
                    self._turns.admit(number)
                self._contexts[number] = ctx
                threading.Thread(target=self._perform, args=(ctx,), daemon=True).start()

    def _perform(self, ctx: EffectContext) -> None:
        fault_point(f"{ctx.effect.type}:begun")
        finished = perform(ctx)
        fault_point(f"{ctx.effect.type}:acted")
        ctx.tell(finished)

    def _tell(self, effect_id: int, notice: Notice) -> None:
        self._notices.put((effect_id, notice))
