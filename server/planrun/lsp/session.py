"""The connection to one editor: its open files, what it can do, and the worker thread."""

import asyncio
import re
import time
from collections.abc import Callable, Coroutine, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, TypeVarTuple

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from planrun import service
from planrun.errors import PlanrunError
from planrun.lsp.backend import Analysis, Backend, ClientOptions
from planrun.lsp.document import EditorText, PlanText
from planrun.service import Prompt, RunView, plain

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
_ICON = re.compile(r"\$(?=\([\w~-]++\))")
_JOURNAL_WAIT_S = 1


@dataclass(eq=False)
class OpenFile:
    document: EditorText
    claimed: asyncio.Future[None]
    """Done once the worker has first seen the file."""
    changed_at: float = field(default_factory=time.monotonic)


class Session:
    def __init__(self, server: LanguageServer) -> None:
        self.server = server
        self.options = ClientOptions()
        self.backend = Backend(self.options)
        self.files: dict[str, OpenFile] = {}
        self.stale = True
        """Whether the editor has yet to be told of some change."""
        self.published: dict[str, types.PublishDiagnosticsParams] = {}
        """By URI: the diagnostics that the editor has."""
        self.asking: dict[str, asyncio.Task[None]] = {}
        """By run: the task that asks the user its start questions."""
        self.followed: frozenset[Path] | None = None
        """Plans whose tasks the client draws, open or not. None unless it lists plans at all."""
        self.folders: tuple[Path, ...] = ()
        self.files_changed = asyncio.Event()
        """Set when the folders must be searched for plans again."""
        self._tasks: set[asyncio.Task[None]] = set()
        self._worker = ThreadPoolExecutor(1, "backend")

    @property
    def workspace_can(self) -> types.WorkspaceClientCapabilities:
        return self.server.client_capabilities.workspace or types.WorkspaceClientCapabilities()

    @property
    def window_can(self) -> types.WindowClientCapabilities:
        return self.server.client_capabilities.window or types.WindowClientCapabilities()

    @property
    def text_can(self) -> types.TextDocumentClientCapabilities:
        can = self.server.client_capabilities.text_document
        return can or types.TextDocumentClientCapabilities()

    def in_worker(
        self, job: Callable[[*Arguments], T], *arguments: *Arguments
    ) -> asyncio.Future[T]:
        """Queues a job at once, so the worker sees a file's versions in the editor's order.

        Nobody has to wait for the result: asyncio then logs a failure.
        """
        return asyncio.wrap_future(self._worker.submit(job, *arguments))

    async def from_analysis(self, uri: str, build: Callable[[Analysis], T]) -> T | None:
        """Builds an answer on the worker, for the text as it is now. None if that is no plan."""

        def job(document: PlanText) -> T | None:
            analysis = self.backend.analyse(document)
            return build(analysis) if analysis else None

        file = self.files.get(uri)
        return await self.in_worker(job, file.document.snapshot) if file else None

    async def open_plan(self, target: types.TextDocumentIdentifier) -> EditorText | None:
        """The file's text. None if it is no plan, and so is left to the editor's other servers."""
        if (file := self.files.get(target.uri)) is None:
            return None
        document, path, globs = file.document, file.document.path, self.options.plan_globs
        # Most plans are known by their skeleton, which is all that the outline needs.
        outline = document.skeleton.outline
        evident = service.is_plan_file(path, globs, outline.recognisable, outline.shows_work)
        if evident or service.is_plan(document.parsed.plan, path, globs):
            return document
        # Only the journal can tell now. It may be locked, so go by the worker's last reading.
        await asyncio.wait([file.claimed], timeout=_JOURNAL_WAIT_S)
        return document if path in self.backend.plans_by_run else None

    def begin(self, work: Coroutine[Any, Any, None]) -> None:
        """Starts a task that outlasts its request. asyncio itself keeps no reference to one."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def note_folders(self) -> None:
        workspace = self.server.workspace
        uris = [folder.uri for folder in workspace.folders.values()] or [workspace.root_uri]
        self.folders = tuple(path for uri in uris if uri and (path := path_of(uri)))
        # An editor in a terminal may name no folder, and starts its server in the user's own.
        at_hand = self.folders or (() if self.options.rich_client else (Path(),))
        service.work_in(at_hand if self.options.trusted else ())
        self.stale = True
        self.files_changed.set()

    def require_trust(self) -> None:
        if not self.options.trusted:
            raise PlanrunError("This workspace is not trusted, so nothing runs. Trust it first.")

    def text_at(self, path: Path) -> PlanText | None:
        """The editor's text of a file, if it is open."""
        documents = (file.document for file in self.files.values())
        return next((each.snapshot for each in documents if each.path == path), None)

    def prompts_to_show(self, run: RunView) -> tuple[Prompt, ...]:
        """A run's prompts, unless they only announce questions that are being asked already."""
        return () if run.questions and run.id in self.asking else run.prompts

    def label(self, text: str) -> str:
        """VS Code's lists draw `$(name)` as an icon. A zero-width space stops that."""
        return _ICON.sub("$\u200b", text) if self.options.rich_client else text

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self.server.window_show_message(types.ShowMessageParams(type=kind, message=plain(message)))

    async def ask(self, message: str, buttons: Iterable[str]) -> str | None:
        """Gives the button that was picked. LSP knows a button only by its title."""
        actions = [types.MessageActionItem(title=title) for title in buttons]
        params = types.ShowMessageRequestParams(types.MessageType.Warning, message, actions)
        picked = await self.server.window_show_message_request_async(params)
        return picked.title if picked and picked in actions else None

    def show(self, what: Path | str) -> None:
        """A file, or a web page."""
        can = self.window_can.show_document
        if can and can.support:
            uri, external = (what.as_uri(), None) if isinstance(what, Path) else (what, True)
            params = types.ShowDocumentParams(uri=uri, external=external, take_focus=True)
            self.server.window_show_document(params)
        else:
            self.tell(f"Open {what}")

    def close_file(self, uri: str) -> None:
        if self.files.pop(uri, None):
            self.in_worker(self.backend.release, uri)
        self.stale = True

    async def shut_down(self) -> None:
        for task in self._tasks:
            task.cancel()
        documents = [file.document for file in self.files.values()]
        self.files.clear()
        await self.in_worker(self.backend.release_all, documents)

    def close(self) -> None:
        """Called once the loop has ended, which it may do without a `shutdown`."""
        self._worker.shutdown()
        self.backend.release_all(file.document for file in self.files.values())


def path_of(uri: str) -> Path | None:
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(path).resolve() if path else None
