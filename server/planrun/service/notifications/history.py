"""What tells news from no news, and is in a run's events but not in its state."""

from collections import Counter

from planrun.engine.messages import events as ev
from planrun.runtime import controller_process
from planrun.runtime.runs.repository import RunHandle
from planrun.store.journal import StoredEvent


class History:
    def __init__(self) -> None:
        self.retries = Counter[str]()
        """By task: how often a person has set it going again."""
        self.own_pause: int | None = None
        """The event by which the run paused itself. None if a person paused it, or nobody."""
        self.person_is_there = False
        """Whether nothing has begun since a person last commented, or took a task over."""
        self.controller = ""
        self._last: StoredEvent | None = None
        self._wakes_at: dict[str, float | None] = {}

    def catch_up(self, handle: RunHandle) -> None:
        repository = handle.repository
        self.controller = controller_process.last_controller(repository.paths, handle.id)
        for record in repository.journal.records(handle.id, self._last.seq if self._last else 0):
            if record.seq <= handle.seq:
                self._take(record)
                self._last = record

    def _take(self, record: StoredEvent) -> None:
        match event := record.event:
            case ev.Commented() | ev.TaskOpened(by=str()):
                self.person_is_there = True
            case ev.EffectBegun():
                self.person_is_there = False
            case ev.TaskMoved() if event.by:
                self.retries[event.task] += 1
            case ev.TaskBlocked() if event.block:
                self._wakes_at[event.task] = event.block.wake_at
            case ev.TaskBlocked():
                wakes_at = self._wakes_at.pop(event.task, None)
                self.retries[event.task] += wakes_at is None or record.at < wakes_at
            case ev.RunPaused():
                # A goal that is stuck pauses as it adds its next turn.
                stuck = self._last is not None and isinstance(self._last.event, ev.TaskAdded)
                self.own_pause = record.seq if event.over_budget or stuck else None
