"""Builds `planrun/overview`: the workspace's plans, and what they need from the user."""

import asyncio
import logging
import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from lsprotocol import types

from planrun import service
from planrun.lsp.backend import Analysis
from planrun.lsp.document import PlanText
from planrun.lsp.ext import messages
from planrun.lsp.ext.actions import ActionConverter
from planrun.lsp.ext.json_rpc import from_json
from planrun.lsp.session import Session, path_of
from planrun.service import Catalogue, FoundPlan, PlanView, last_lines, one_line

_BETWEEN_SCANS_S = (1, 5)
_MOST_PREVIEWED = 20_000
_log = logging.getLogger(__name__)


def register(session: Session) -> None:
    @session.server.feature(messages.FOLLOW.name)
    def follow(params: Any) -> None:
        uris = from_json(params or {}, messages.FollowParams).uris
        session.followed = frozenset(filter(None, map(path_of, uris)))
        session.stale = True
        session.files_changed.set()

    @session.server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def files_changed(_: types.DidChangeWatchedFilesParams) -> None:
        session.files_changed.set()


class PlanList:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._scanned: dict[Path, FoundPlan] | None = None
        """The plans on disk, without their runs. Only the worker uses it."""
        self._repositories: dict[Path, service.Repository | None] = {}
        self._closed = service.ClosedPlans()

    async def keep_scanning(self) -> None:
        """Searches the folders for plans, once the client has sent `planrun/follow`."""
        session, options = self._session, self._session.options
        scan = partial(Catalogue().scan, trusted=options.trusted)
        while True:
            await session.files_changed.wait()
            session.files_changed.clear()
            if session.followed is None:
                continue
            began = time.monotonic()
            try:
                found = await asyncio.to_thread(scan, session.folders, options.plan_globs)
                await session.in_worker(self._keep, found)
                session.stale = True
            except Exception:
                _log.exception("could not list the workspace's plans")
            # A run saves its plan all the time, and a long one is slow to read.
            least_s, most_s = _BETWEEN_SCANS_S
            await asyncio.sleep(min(max(least_s, 20 * (time.monotonic() - began)), most_s))

    def _keep(self, found: dict[Path, FoundPlan]) -> None:
        for path in found.keys() - (self._scanned or {}).keys():
            # The plan may be in a repository below the folder, with a run of its own.
            self._repositories[path] = self._session.backend.repository(path)
        self._scanned = found

    def overview(
        self, analyses: Sequence[Analysis], watched: set[Path]
    ) -> messages.Overview | None:
        """`watched` has the plans whose run has been unfinished while this editor was open."""
        if self._session.followed is None:
            return None
        scanned = (self._scanned or {}).items()
        plans = {
            a.document.path: (a.document, a.view) for a in analyses if a.view.tasks or a.view.run
        }
        for path, found in scanned:
            if path not in plans:
                view = self._closed.view(path, found, self._repositories[path])
                plans[path] = PlanText.on_disk(path, found.plan), view
        ordered = [
            (text, view, service.plan_summary(text.plan, view)) for text, view in plans.values()
        ]
        ordered.sort(key=lambda plan: (plan[2].urgency, plan[0].path))
        return messages.Overview(
            complete=self._scanned is not None,
            plans=[self._listed(*plan, plan[0].path in watched) for plan in ordered],
            needs=[need for document, view, _ in ordered for need in self._needs(document, view)],
        )

    def _listed(
        self, document: PlanText, view: PlanView, summary: service.PlanSummary, watched: bool
    ) -> messages.ListedPlan:
        convert = ActionConverter(self._session, document)
        return messages.ListedPlan.of(
            summary,
            uri=document.uri,
            file=document.path.as_uri(),
            title=view.title,
            place=service.workspace_path(document.path, list(self._session.folders)),
            run=view.run.id if view.run else None,
            current=watched and view.run is not None,
            actions=convert.actions(service.plan_actions(view), view.more_actions),
        )

    def _needs(self, document: PlanText, view: PlanView) -> Iterator[messages.ListedNeed]:
        if not (view.run and view.handle):
            return
        for need in service.pending_decisions(view.run):
            reason = one_line(need.reason, 600)
            command = service.command_to_approve(view.handle, need.actions)
            if any(action.verb == "approve" for action in need.actions):
                # What is to be approved is read from its start, and a failure from its end.
                whole_reason = need.reason if need.reason != reason else ""
                detail = _start_of(command or need.detail or whole_reason)
            else:
                detail = last_lines(need.detail, 12)
            yield messages.ListedNeed.of(
                need,
                uri=document.uri,
                file=document.path.as_uri(),
                plan=view.title,
                reason=reason,
                detail=detail,
                command=command and _start_of(command),
                actions=ActionConverter(self._session, document).actions(need.actions),
            )


def _start_of(text: str) -> str:
    if (rest := len(text) - _MOST_PREVIEWED) <= 0:
        return text
    return f"{text[:_MOST_PREVIEWED]}\n[{rest:,} more characters. Approve shows it all first.]"
