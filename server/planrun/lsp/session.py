"""What the server knows of one editor: its documents, its repositories, and what it can do."""

import asyncio
import time
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from planrun.errors import PlanrunError
from planrun.lsp.document import Document
from planrun.plan.model import Diagnostic
from planrun.service.editor.buffer import Buffer
from planrun.service.editor.plan_view import PlanView, analyse, ticks_missed
from planrun.service.plans import lint
from planrun.service.repository import Repository
from planrun.service.text import plain
from planrun.service.view_types import Prompt, RunView


@dataclass(eq=False)
class OpenFile:
    document: Document
    buffer: Buffer | None = None
    """Set while the file is a plan whose ticks go to the editor."""
    changed_at: float = field(default_factory=time.monotonic)


@dataclass(frozen=True)
class Analysis:
    document: Document
    view: PlanView
    diagnostics: list[Diagnostic]


class Session:
    def __init__(self, server: LanguageServer) -> None:
        self.server = server
        self.trusted = True
        self.rich_client = False
        self.plan_globs: list[str] = []
        self.files: dict[str, OpenFile] = {}
        self.stale = True
        """Whether the editor has yet to be told of some change."""
        self.published: dict[str, types.PublishDiagnosticsParams] = {}
        self.attending: dict[str, asyncio.Task[None]] = {}
        """By run: what puts its questions to the person, for as long as it is starting."""
        self.followed: set[Path] | None = None
        """Plans whose tasks the client draws, open or not. None unless it lists plans at all."""
        self.folders: list[Path] = []
        self.files_changed = asyncio.Event()
        """Set when the folders must be searched for plans again."""
        self._under_way: set[asyncio.Task[None]] = set()
        self._repositories: dict[Path, Repository] = {}

    @property
    def workspace_can(self) -> types.WorkspaceClientCapabilities:
        return self.server.client_capabilities.workspace or types.WorkspaceClientCapabilities()

    @property
    def window_can(self) -> types.WindowClientCapabilities:
        return self.server.client_capabilities.window or types.WindowClientCapabilities()

    def note_folders(self) -> None:
        workspace = self.server.workspace
        uris = [folder.uri for folder in workspace.folders.values()] or [workspace.root_uri]
        self.folders = [path for uri in uris if uri and (path := path_of(uri))]
        self.stale = True
        self.files_changed.set()

    def repository(self, path: Path) -> Repository | None:
        """In an untrusted workspace even the journal is left unread."""
        found = Repository.find(path) if self.trusted else None
        return found and self._repositories.setdefault(found.checkout.root, found)

    def begin(self, work: Coroutine[Any, Any, None]) -> None:
        """For what outlasts its request. asyncio itself keeps no hold on a task."""
        task = asyncio.create_task(work)
        self._under_way.add(task)
        task.add_done_callback(self._under_way.discard)

    def require_trust(self) -> None:
        if not self.trusted:
            raise PlanrunError("This workspace is not trusted, so nothing runs. Trust it first.")

    def file_at(self, path: Path) -> OpenFile | None:
        return next((file for file in self.files.values() if file.document.path == path), None)

    def unasked(self, run: RunView) -> tuple[Prompt, ...]:
        """Its prompts, less the one that announces questions which are being asked already."""
        return () if run.questions and run.id in self.attending else run.prompts

    def tell(self, kind: types.MessageType, message: str) -> None:
        self.server.window_show_message(types.ShowMessageParams(type=kind, message=plain(message)))

    def show(self, path: Path) -> None:
        can = self.window_can.show_document
        if can and can.support:
            params = types.ShowDocumentParams(uri=path.as_uri(), take_focus=True)
            self.server.window_show_document(params)
        else:
            self.tell(types.MessageType.Info, f"Open {path}")

    def repositories(self) -> list[Repository]:
        return list(self._repositories.values())

    def is_plan(self, document: Document) -> bool:
        if lint.is_plan(document.plan, document.path, self.plan_globs):
            return True
        repository = self.repository(document.path)
        try:
            return bool(repository and repository.unfinished(document.path))
        except PlanrunError:
            return False

    def analyse(self, document: Document) -> Analysis | None:
        """None for a file that is not a plan."""
        if not self.is_plan(document):
            return None
        path, file = document.path, self.files.get(document.uri)
        buffer = file.buffer if file else None
        return Analysis(document, *analyse(document.plan, path, self.repository(path), buffer))

    def analyse_open(self, uri: str) -> Analysis | None:
        return self.analyse(self.files[uri].document) if uri in self.files else None

    def claim(self, file: OpenFile) -> None:
        """An editor that cannot take edits gets its ticks on disk instead."""
        document = file.document
        if file.buffer:
            # The plan may have been opened before `git init`.
            file.buffer.repository = file.buffer.repository or self.repository(document.path)
        elif self.trusted and self.workspace_can.apply_edit and self.is_plan(document):
            file.buffer = Buffer(document.path, self.repository(document.path))
            with suppress(PlanrunError):
                for tick in ticks_missed(document.plan, document.path, file.buffer):
                    file.buffer.add(tick)

    def close_file(self, uri: str) -> None:
        file = self.files.pop(uri, None)
        if file and file.buffer:
            file.buffer.close()
        self.stale = True

    def end_work(self) -> None:
        for task in self._under_way:
            task.cancel()

    def close(self) -> None:
        for uri in list(self.files):
            self.close_file(uri)


def path_of(uri: str) -> Path | None:
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(path).resolve() if path else None
