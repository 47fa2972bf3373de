"""Follows runs as they go."""

import time
from collections.abc import Iterator
from pathlib import Path

from planrun.errors import PlanrunError
from planrun.runtime import controller_process
from planrun.runtime.runs.repository import Repository, RunHandle
from planrun.service.evidence.history import stamp_of_tip
from planrun.service.plans.lookup import RECENT_S
from planrun.service.runs.arrival import awaits_arrival
from planrun.service.view_types import RunView
from planrun.service.views.log_lines import narrate
from planrun.store.file_stamps import stamp_of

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
        self._tips: dict[str, object] = {}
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

    def may_be_merged(self) -> list[Path]:
        """The plans of complete runs whose branch or remote may have moved since the last call."""
        waiting = [handle for handle in self._handles if awaits_arrival(handle)]
        known, self._tips = self._tips, {handle.id: _tips_for(handle) for handle in waiting}
        return [each.plan for each in waiting if known.get(each.id) != self._tips[each.id]]


def _tips_for(handle: RunHandle) -> object:
    checkout, branch = handle.repository.checkout, handle.state.origin.base_branch
    # A push moves only the remote's ref. A fetch is seen even if that ref has another name.
    remotes = (each / branch for each in sorted(checkout.git_dir.glob("refs/remotes/*")))
    fetched = tuple(map(stamp_of, (*remotes, checkout.own_git_dir / "FETCH_HEAD")))
    return handle.state.head, stamp_of_tip(checkout, branch), fetched


def why_interrupted(handle: RunHandle) -> str:
    """The last line that the run's controller logged, if any."""
    return controller_process.last_words(handle.repository.paths, handle.id)


def give_way(run: RunView) -> None:
    """For a front end that draws the run, and would fall behind if quick tasks took every core."""
    if run.state == "running" and run.controller_pid:
        controller_process.lower_priority(run.controller_pid)
