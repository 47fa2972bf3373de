"""Follows runs as they go."""

import time
from collections.abc import Iterator
from pathlib import Path

from planrun.errors import PlanrunError
from planrun.runtime import controller_process
from planrun.runtime.runs.repository import Repository, RunHandle
from planrun.service.plans.lookup import RECENT_S
from planrun.service.view_types import RunView
from planrun.service.views.log_lines import narrate

_POLL_S = 0.05


def follow_run(handle: RunHandle, after: int) -> Iterator[list[str]]:
    """Yields the log lines, if any, of each change after event `after`, while work goes on."""
    last: object = None
    earlier = handle.repository.journal.records(handle.id, after)
    records = [record for record in earlier if record.seq <= handle.seq]
    while True:
        records += handle.refresh()
        stamp = (handle.seq, *_liveness(handle))
        if stamp != last:
            lines = [narrate(handle.state, record.event) for record in records]
            last, records = stamp, []
            yield [line for line in lines if line]
        if handle.state.rest is not None or handle.controller_pid is None:
            return
        time.sleep(_POLL_S)


def _liveness(handle: RunHandle) -> tuple[object, ...]:
    """All that can change in a run's view while its journal does not."""
    if not handle.needs_controller:
        return ()
    pid = controller_process.controller_pid(handle.repository.paths, handle.id)
    return (pid, *(handle.activity(effect_id) for effect_id in handle.state.effects))


class RunWatcher:
    """Says cheaply whether anything about a repository's runs has changed."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._version: object = self
        self._handles: list[RunHandle] = []
        self._stamp: object = None
        self.plans: set[Path] = set()
        """The plans that have had an unfinished run while this was watching."""
        self.recent_plans: set[Path] = set()
        """The plans with a run that ended within the last day."""

    @property
    def working(self) -> bool:
        return any(handle.working for handle in self._handles)

    def changed(self) -> bool:
        trouble = ""
        try:
            if (version := self._repository.version()) != self._version:
                self._version = version
                self._handles = self._repository.all_unfinished()
                self.plans |= {handle.plan for handle in self._handles}
                since, runs = time.time() - RECENT_S, self._repository.listed()
                self.recent_plans = {run.plan for run in runs if (run.ended_at or 0) > since}
        except PlanrunError as error:
            trouble = str(error)
        stamp = trouble or (self._version, list(map(_liveness, self._handles)))
        changed, self._stamp = stamp != self._stamp, stamp
        return changed


def why_interrupted(handle: RunHandle) -> str:
    """The last line that the run's controller logged, if any."""
    return controller_process.last_words(handle.repository.paths, handle.id)


def give_way(run: RunView) -> None:
    """For a front end that draws the run, and would fall behind if quick tasks took every core."""
    if run.state == "running" and run.controller_pid:
        controller_process.lower_priority(run.controller_pid)
