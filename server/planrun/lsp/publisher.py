"""Watches the journals and the documents, and tells the editor what changed."""

import asyncio
import logging
import time
from contextlib import suppress
from pathlib import Path

from planrun.errors import PlanrunError
from planrun.lsp.document import Document
from planrun.lsp.ext.overview import Overview
from planrun.lsp.ext.state import STATE, plan_state
from planrun.lsp.features import diagnostics
from planrun.lsp.features.apply_ticks import Ticker
from planrun.lsp.features.progress import Progress
from planrun.lsp.features.review_findings import Findings
from planrun.lsp.session import Session
from planrun.service.evidence.branch import stamp_of_tip
from planrun.service.file_stamps import stamp_of
from planrun.service.plans import lint
from planrun.service.repository import Repository
from planrun.service.runs import send
from planrun.service.runs.watch import Watcher

_BUSY_POLL_S = 0.02
_IDLE_POLL_S = 0.2
_BUSY_FOR_S = 2
_TYPING_PAUSE_S = 0.15
_log = logging.getLogger(__name__)


class Publisher:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.ticker = Ticker(session)
        self.overview = Overview(session)
        self._findings = Findings(session)
        self._progress = Progress(session)
        self._closed: dict[Path, tuple[object, Document]] = {}
        self._watchers: dict[Repository, Watcher] = {}
        self._state: object = None
        self._drawn: object = None
        self._tips: object = None
        self._looked_at_disk = self._published_at = 0.0

    async def serve(self) -> None:
        while True:
            try:
                if self._anything_changed():
                    await self._publish()
            except Exception:
                # One bad document must not end the updates of all the others.
                _log.exception("could not update the editor")
            await asyncio.sleep(_BUSY_POLL_S if self._is_busy() else _IDLE_POLL_S)

    def _is_busy(self) -> bool:
        """Whether more news is likely soon. At rest, waking up is most of the cost."""
        typed = (file.changed_at for file in self._session.files.values())
        lately = max([self._published_at, *typed]) > time.monotonic() - _BUSY_FOR_S
        return lately or any(watcher.working for watcher in self._watchers.values())

    def _anything_changed(self) -> bool:
        session = self._session
        changed, session.stale = session.stale, False
        # What is said of a text that is being typed in is out of date before it arrives.
        pause_began = time.monotonic() - _TYPING_PAUSE_S
        changed |= any(
            self._published_at <= file.changed_at < pause_began for file in session.files.values()
        )
        if changed:
            for folder in session.folders:
                session.repository(folder)
        for repository in session.repositories():
            if repository not in self._watchers:
                self._watchers[repository] = Watcher(repository)
                with suppress(PlanrunError):
                    for handle in repository.all_unfinished():
                        send.pick_up(handle)
            changed |= self._watchers[repository].changed()
        if time.monotonic() - self._looked_at_disk > 0.5:
            self._looked_at_disk = time.monotonic()
            # A revert or a switch of branch takes the ground from under a tick, and no journal
            # says so.
            tips = [
                stamp_of_tip(each.checkout, None) for each in self._watchers if each.has_journal
            ]
            changed, self._tips = changed or tips != self._tips, tips
            for file in session.files.values():
                if file.buffer:
                    file.buffer.look_at_disk()
                    changed |= file.buffer.planner_wrote()
        return changed

    async def _publish(self) -> None:
        session, self._published_at = self._session, time.monotonic()
        for file in session.files.values():
            session.claim(file)
            if file.buffer:
                file.buffer.note_text(file.document.text)
            self.ticker.offer(file)
        documents = [*(file.document for file in session.files.values()), *self._closed_plans()]
        analyses = [found for document in documents if (found := session.analyse(document))]
        diagnostics.publish_only(session, [a for a in analyses if a.document.uri in session.files])
        self._findings.publish(analyses)
        plans = [plan_state(session, analysis) for analysis in analyses]
        if plans != self._state:
            self._state = plans
            session.server.protocol.notify(STATE, {"plans": plans})
        self.overview.publish(analyses, self._watched())
        # Editors ask again by themselves after typing, so moved lines alone are no reason.
        drawn = [(a.view.run, a.view.actions, [view for _, view in a.view.tasks]) for a in analyses]
        if drawn != self._drawn:
            self._drawn = drawn
            self._ask_to_redraw()
        await self._progress.show([found.view.run for found in analyses if found.view.run])

    def _closed_plans(self) -> list[Document]:
        """Those that the client follows, and those of the workspace that have a run to show."""
        session, folders = self._session, self._session.folders
        with_runs = self._watched()
        if session.followed is not None:
            with_runs = with_runs.union(*(each.recent_plans for each in self._watchers.values()))
        paths = {path for path in with_runs if any(map(path.is_relative_to, folders))}
        paths |= session.followed or set()
        paths -= {file.document.path for file in session.files.values()}
        known, self._closed = self._closed, {}
        for path in sorted(paths):
            with suppress(PlanrunError, OSError):
                stamp = stamp_of(path)
                if path not in known or known[path][0] != stamp:
                    text = lint.read_plan(path).text
                    known[path] = stamp, Document(path.as_uri(), path, text, None)
                self._closed[path] = known[path]
        return [document for _, document in self._closed.values()]

    def _watched(self) -> set[Path]:
        return {path for watcher in self._watchers.values() for path in watcher.plans}

    def _ask_to_redraw(self) -> None:
        can, server = self._session.workspace_can, self._session.server
        if can.code_lens and can.code_lens.refresh_support:
            server.workspace_code_lens_refresh(None)
        if can.inlay_hint and can.inlay_hint.refresh_support:
            server.workspace_inlay_hint_refresh(None)
