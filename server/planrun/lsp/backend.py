"""The service's objects for one editor. They are not thread-safe: use `Session.in_worker`."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from planrun import service
from planrun.errors import PlanrunError
from planrun.lsp.document import FileText, PlanText
from planrun.plan.model import Diagnostic, Edit
from planrun.plan.parse import parse
from planrun.service import Buffer, PlanView, Repository, analyse, ticks_missed


@dataclass
class ClientOptions:
    """What the editor said in `initialize`. It does not change afterwards."""

    trusted: bool = True
    rich_client: bool = False
    plan_globs: tuple[str, ...] = ()
    takes_edits: bool = False


@dataclass(frozen=True)
class Analysis:
    """A plan with what its runs say of it. It holds live objects, so it stays on the worker."""

    document: PlanText
    view: PlanView
    diagnostics: list[Diagnostic]
    repository: Repository | None


class Backend:
    def __init__(self, options: ClientOptions) -> None:
        self._options = options
        self.repositories: dict[Path, Repository] = {}
        """By the root of its checkout: each repository that has been found."""
        self.buffers: dict[str, Buffer] = {}
        """By URI: the open plans whose ticks go to the editor, and not to the disk."""
        self.plans_by_run: frozenset[Path] = frozenset()
        """Files that count as plans only for their unfinished run. The loop may read this."""

    def repository(self, path: Path) -> Repository | None:
        """Finds a plan's or folder's repository, and watches it from now on. None if untrusted."""
        find = Repository.find if path.is_dir() else service.find_repository
        found = find(path) if self._options.trusted else None
        return found and self.repositories.setdefault(found.checkout.root, found)

    def plan_of_run(self, run_id: str | None) -> Path:
        for repository in self.repositories.values():
            for listed in repository.listed():
                if listed.id == run_id:
                    return listed.plan
        raise PlanrunError(f"There is no run {run_id} in this workspace.")

    def analyse(self, document: PlanText) -> Analysis | None:
        """None for a file that is not a plan."""
        if not self._is_plan(document):
            return None
        repository, buffer = self.repository(document.path), self.buffers.get(document.uri)
        with suppress(PlanrunError):
            handle = repository.unfinished(document.path) if repository else None
            if (plan := service.as_run_by(handle, document.plan)) is not document.plan:
                document = replace(document, plan=plan)
        view, diagnostics = analyse(document.plan, document.path, repository, buffer)
        return Analysis(document, view, diagnostics, repository)

    def claim(self, document: PlanText) -> None:
        """Has an open plan's ticks sent to the editor, if the editor can take edits."""
        path, options = document.path, self._options
        if buffer := self.buffers.get(document.uri):
            # The plan may have been opened before `git init`, or before its repository was chosen.
            buffer.repository = self.repository(path) or buffer.repository
        elif self._is_plan(document) and options.trusted and options.takes_edits:
            buffer = Buffer(path, self.repository(path), restores=options.rich_client)
            self.buffers[document.uri] = buffer
            with suppress(PlanrunError):
                for tick in ticks_missed(document.plan, path, buffer):
                    buffer.add(tick)

    def next_edits(self, document: PlanText) -> list[Edit]:
        """The edits that this text is owed next. Marks that it already shows count as made."""
        buffer = self.buffers.get(document.uri)
        return buffer.next_edits(document.plan) if buffer else []

    def saved(self, document: PlanText) -> bool:
        """True if the plan has a run with no controller to notice the save."""
        if buffer := self.buffers.get(document.uri):
            buffer.next_edits(document.plan)
            buffer.saved(document.plan)
        repository = self.repository(document.path)
        run = repository.unfinished(document.path) if repository else None
        return run is not None and run.controller_pid is None

    def undone(self, document: PlanText, before: str) -> None:
        if buffer := self.buffers.get(document.uri):
            buffer.undone(parse(before), document.plan)

    def require_saved(self, document: PlanText) -> None:
        if buffer := self.buffers.get(document.uri):
            buffer.require_saved(document.plan)

    def skip_in_editor(self, document: PlanText | None, task: str, reason: str) -> bool:
        """Skips a task of a plan with no run. False if the plan's edits go to the disk."""
        if document and (buffer := self.buffers.get(document.uri)):
            buffer.add(service.skip_mark(document.plan, task, reason))
            return True
        return False

    def release(self, uri: str, text_is_gone: bool = True) -> None:
        """Gives up the claim on a plan. Marks that were never saved go to its file."""
        if buffer := self.buffers.pop(uri, None):
            buffer.close(text_is_gone=text_is_gone)

    def release_all(self, open_files: Iterable[FileText]) -> None:
        """For the end of the session. The editor may keep what is unsaved of `open_files`."""
        for document in open_files:
            if buffer := self.buffers.get(document.uri):
                buffer.note_text(document.text)
        for uri in list(self.buffers):
            self.release(uri, text_is_gone=False)

    def _is_plan(self, document: PlanText) -> bool:
        path = document.path
        if service.is_plan(document.plan, path, self._options.plan_globs):
            return True
        repository, has_run = self.repository(path), False
        with suppress(PlanrunError):
            has_run = bool(repository and repository.unfinished(path))
        self.plans_by_run = self.plans_by_run | {path} if has_run else self.plans_by_run - {path}
        return has_run
