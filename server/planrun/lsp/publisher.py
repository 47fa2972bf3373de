"""Watches the journals and the open files, and tells the editor what changed."""

import asyncio
import logging
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lsprotocol import types

from planrun import service
from planrun.errors import PlanrunError
from planrun.lsp.document import PlanText
from planrun.lsp.ext import messages
from planrun.lsp.ext.overview import PlanList
from planrun.lsp.ext.state import plan_state
from planrun.lsp.features import diagnostics
from planrun.lsp.features.apply_ticks import TickSender
from planrun.lsp.features.arrivals import Arrivals
from planrun.lsp.features.progress import ProgressReporter
from planrun.lsp.features.shortfalls import ShortfallReporter
from planrun.lsp.session import Session
from planrun.service import Repository, RunView, RunWatcher, stamp_of, stamp_of_tip

_BUSY_POLL_S = 0.02
_IDLE_POLL_S = 0.2
_BUSY_FOR_S = 2
_LONGEST_REST_S = 0.1
_DISK_POLL_S = 0.5
_TYPING_PAUSE_S = 0.15
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Update:
    """All that the editor should show, as values that can leave the worker."""

    owed_edits: list[str]
    """The URIs of the open plans that have ticks to come."""
    diagnostics: list[types.PublishDiagnosticsParams]
    state: messages.StateParams
    overview: messages.Overview | None
    lens_inputs: object
    runs: list[RunView]


class Publisher:
    """Sends updates from the loop. It queues one job at a time, so requests get their turn."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.ticks = TickSender(session)
        self._arrivals = Arrivals()
        self.plan_list = PlanList(session)
        self._reader = _Reader(session, self.plan_list)
        self._progress = ProgressReporter(session)
        self._shortfalls = ShortfallReporter(session)
        self._sent: _Update | None = None
        self._published_at = 0.0

    async def serve(self) -> None:
        session = self._session
        while True:
            working = False
            try:
                changed, working, may_be_merged = await session.in_worker(self._reader.poll)
                if may_be_merged:
                    session.begin(self._arrivals.notice(may_be_merged))
                if changed or session.stale or self._typing_has_paused():
                    await self._publish()
                    # In a busy run the updates would take the processor that is to draw them.
                    await asyncio.sleep(min(time.monotonic() - self._published_at, _LONGEST_REST_S))
            except Exception:
                # One bad document must not end the updates of all the others.
                _log.exception("could not update the editor")
            # At rest, waking up is most of what the server costs.
            last = max([self._published_at, *(file.changed_at for file in session.files.values())])
            busy = working or last > time.monotonic() - _BUSY_FOR_S
            await asyncio.sleep(_BUSY_POLL_S if busy else _IDLE_POLL_S)

    def _typing_has_paused(self) -> bool:
        """An update for a text that is being typed in would be stale before it arrived."""
        files, pause_began = self._session.files.values(), time.monotonic() - _TYPING_PAUSE_S
        return any(self._published_at <= file.changed_at < pause_began for file in files)

    async def _publish(self) -> None:
        session, self._published_at = self._session, time.monotonic()
        session.stale, files = False, dict(session.files)
        documents = [file.document.snapshot for file in files.values()]
        update = await session.in_worker(self._reader.read, documents)
        if files != session.files:
            # A file that is opened again counts its versions afresh, so they could now mislead.
            # Typing drops no update: each one names its version.
            session.stale = True
            return
        sent, self._sent = self._sent, update
        for uri in update.owed_edits:
            self.ticks.start(files[uri])
        diagnostics.publish_only(session, update.diagnostics)
        if not sent or update.state != sent.state:
            messages.STATE.send(session.server, update.state)
        if update.overview and (not sent or update.overview != sent.overview):
            messages.OVERVIEW.send(session.server, update.overview)
        if not sent or update.lens_inputs != sent.lens_inputs:
            self._ask_to_redraw()
        self._shortfalls.show(update.runs)
        await self._progress.show(update.runs)

    def _ask_to_redraw(self) -> None:
        can, server = self._session.workspace_can, self._session.server
        if can.code_lens and can.code_lens.refresh_support:
            server.workspace_code_lens_refresh(None)
        if can.inlay_hint and can.inlay_hint.refresh_support:
            server.workspace_inlay_hint_refresh(None)


class _Reader:
    """Reads the journals and the disk. Its methods run on the worker."""

    def __init__(self, session: Session, plan_list: PlanList) -> None:
        self._session, self._backend, self._plan_list = session, session.backend, plan_list
        self._closed: dict[Path, tuple[object, PlanText]] = {}
        self._watchers: dict[Repository, RunWatcher] = {}
        self._tips: object = None
        self._looked_at_disk = 0.0

    def poll(self) -> tuple[bool, bool, list[Path]]:
        """Whether anything has changed, whether a run works, and plans that may be merged."""
        repositories = self._backend.repositories.values()
        journals = [self._watch(each) or self._watchers[each].changed() for each in repositories]
        changed, watchers, may_be_merged = any(journals), self._watchers.values(), []
        if time.monotonic() - self._looked_at_disk >= _DISK_POLL_S:
            changed |= self._disk_changed()
            may_be_merged = [plan for watcher in watchers for plan in watcher.may_be_merged()]
        return changed, any(watcher.working for watcher in watchers), may_be_merged

    def read(self, open_files: list[PlanText]) -> _Update:
        session, backend = self._session, self._backend
        for folder in session.folders:
            backend.repository(folder)
        for document in open_files:
            backend.claim(document)
            if buffer := backend.buffers.get(document.uri):
                buffer.note_text(document.text)
        # A repository that was only just found may have runs to show.
        for repository in backend.repositories.values():
            self._watch(repository)
        owed = {document.uri: backend.next_edits(document) for document in open_files}
        watched = {path for watcher in self._watchers.values() for path in watcher.plans}
        documents = [*open_files, *self._closed_plans(watched, open_files)]
        analyses = [found for document in documents if (found := backend.analyse(document))]
        states = [plan_state(session, each, owed.get(each.document.uri, [])) for each in analyses]
        problems = [diagnostics.of_plan(session, a) for a in analyses if a.document.uri in owed]
        views = [analysis.view for analysis in analyses]
        runs = [view.run for view in views if view.run]
        for run in runs if session.options.rich_client else ():
            service.give_way(run)
        return _Update(
            owed_edits=[uri for uri, edits in owed.items() if edits],
            diagnostics=problems + diagnostics.of_findings(analyses),
            state=messages.StateParams(plans=states),
            overview=self._plan_list.overview(analyses, watched),
            # Editors ask again by themselves after typing, so line numbers are left out.
            lens_inputs=[(v.run, v.actions, v.note, [t for _, t in v.tasks]) for v in views],
            runs=runs,
        )

    def _watch(self, repository: Repository) -> bool:
        """Starts to watch a repository, and carries on its interrupted runs. False if not new."""
        if repository in self._watchers:
            return False
        self._watchers[repository] = RunWatcher(repository)
        with suppress(PlanrunError):
            for handle in repository.all_unfinished():
                service.pick_up(handle)
        return self._watchers[repository].changed()

    def _disk_changed(self) -> bool:
        self._looked_at_disk = time.monotonic()
        # A revert or a switch of branch can undo a ticked task, and no journal records that.
        tips = [stamp_of_tip(each.checkout, None) for each in self._watchers]
        changed, self._tips = tips != self._tips, tips
        for buffer in self._backend.buffers.values():
            buffer.look_at_disk()
            changed |= buffer.agent_wrote()
        return changed

    def _closed_plans(self, watched: set[Path], open_files: list[PlanText]) -> list[PlanText]:
        """The closed plans that the client follows, or that have a run to show."""
        folders, followed = self._session.folders, self._session.followed
        if followed is not None:
            watched = watched.union(*(each.recent_plans for each in self._watchers.values()))
        roots = [repository.root for repository in self._watchers]
        # A plan outside the repository belongs to the workspace for as long as it has a run.
        paths = {
            path
            for path in watched
            if any(map(path.is_relative_to, folders)) or service.is_outside(path, roots)
        }
        paths = paths.union(followed or ()) - {document.path for document in open_files}
        known, self._closed = self._closed, {}
        for path in sorted(paths):
            with suppress(PlanrunError, OSError):
                stamp = stamp_of(path)
                if path not in known or known[path][0] != stamp:
                    known[path] = stamp, PlanText.on_disk(path, service.read_plan(path))
                self._closed[path] = known[path]
        return [document for _, document in self._closed.values()]
