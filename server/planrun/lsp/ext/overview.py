"""The workspace's plans and runs, for clients that list them."""

import asyncio
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from planrun.lsp.convert import Converter
from planrun.lsp.document import Document
from planrun.lsp.ext import agents, board, changes_and_log
from planrun.lsp.ext.state import Json, actions_json
from planrun.lsp.session import Analysis, Session, path_of
from planrun.service.editor import sidebar
from planrun.service.editor.catalogue import Catalogue, Found
from planrun.service.editor.plan_view import PlanView
from planrun.service.text import last_lines, one_line

OVERVIEW = "planrun/overview"
_BETWEEN_SCANS_S = 1
_GLANCE_FIELDS = ("tone", "label", "accepted", "total", "activity", "finished")
_log = logging.getLogger(__name__)


def register(server: LanguageServer, session: Session) -> None:
    changes_and_log.register(session)
    agents.register(session)
    board.register(session)

    @server.feature("planrun/follow")
    def follow(params: Any) -> None:
        paths = (path_of(str(uri)) for uri in getattr(params, "uris", ()))
        session.followed = {path for path in paths if path}
        session.stale = True
        session.files_changed.set()

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def files_changed(_: types.DidChangeWatchedFilesParams) -> None:
        session.files_changed.set()


class Overview:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._catalogue = Catalogue()
        self._has_scanned = False
        self._idle: dict[Path, tuple[Found, sidebar.Glance]] = {}
        self._sent: object = None

    async def keep_scanning(self) -> None:
        """Only once the client has said what it follows: other editors have no list to fill."""
        session = self._session
        while True:
            await session.files_changed.wait()
            session.files_changed.clear()
            if session.followed is not None:
                try:
                    await self._scan()
                except Exception:
                    _log.exception("could not list the workspace's plans")
                await asyncio.sleep(_BETWEEN_SCANS_S)

    async def _scan(self) -> None:
        session = self._session
        found = await asyncio.to_thread(
            self._catalogue.scan, session.folders, session.plan_globs, trusted=session.trusted
        )
        for path in found.keys() - self._idle.keys():
            # It may be in a repository below the folder, with a run of its own.
            session.repository(path)
        self._idle = {
            path: self._idle[path]
            if path in self._idle and self._idle[path][0] is each
            else (each, sidebar.glance(each.plan, each.view))
            for path, each in found.items()
        }
        self._has_scanned = session.stale = True

    def publish(self, analyses: Sequence[Analysis], watched: set[Path]) -> None:
        """`watched`: the plans whose run has been unfinished while this editor was open."""
        session = self._session
        if session.followed is None:
            return
        plans = {
            path: (Document(path.as_uri(), path, found.plan.text, None), found.view, glance)
            for path, (found, glance) in self._idle.items()
        }
        for analysis in analyses:
            document, view = analysis.document, analysis.view
            if view.tasks or view.run:
                plans[document.path] = document, view, sidebar.glance(document.plan, view)
        ordered = sorted(plans.values(), key=lambda plan: (plan[2].urgency, plan[0].path))
        params = {
            "complete": self._has_scanned,
            "plans": [self._entry(*plan, plan[0].path in watched) for plan in ordered],
            "needs": [
                need for document, view, _ in ordered for need in self._needs(document, view)
            ],
        }
        if params != self._sent:
            self._sent = params
            session.server.protocol.notify(OVERVIEW, params)

    def _entry(
        self, document: Document, view: PlanView, glance: sidebar.Glance, watched: bool
    ) -> Json:
        convert = Converter(self._session, document)
        return {
            "uri": document.uri,
            "file": document.path.as_uri(),
            "title": view.title,
            "place": sidebar.place_of(document.path, self._session.folders),
            "run": view.run and view.run.id,
            "current": watched and view.run is not None,
            **{name: getattr(glance, name) for name in _GLANCE_FIELDS},
            "actions": actions_json(convert, sidebar.plan_actions(view), view.more_actions),
        }

    def _needs(self, document: Document, view: PlanView) -> list[Json]:
        convert = Converter(self._session, document)
        return [
            {
                "key": need.key,
                "uri": document.uri,
                "file": document.path.as_uri(),
                "plan": view.title,
                "task": need.task,
                "tone": need.tone,
                "headline": need.headline,
                "reason": one_line(need.reason, 600),
                "detail": last_lines(need.detail, 12),
                "actions": actions_json(convert, need.actions),
            }
            for need in (sidebar.needs(view.run) if view.run else ())
        ]
