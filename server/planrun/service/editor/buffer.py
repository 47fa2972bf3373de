"""A plan that is open in an editor: which marks it still needs, and which have been saved."""

import sys
from collections.abc import Collection
from pathlib import Path

from planrun.engine.state.plan_marks import known_specs
from planrun.engine.state.run import Run
from planrun.errors import PlanrunError
from planrun.plan.edits.marks import Mark
from planrun.plan.edits.ticks import edits_for
from planrun.plan.model import Edit, Plan
from planrun.plan.parse import parse
from planrun.runtime.plan_file import write_marks
from planrun.runtime.plan_file.read import read_text
from planrun.runtime.runs.repository import Repository
from planrun.service.chat.checklist.api import was_replaced
from planrun.service.chat.checklist.editor_buffer import ChecklistBuffer
from planrun.service.plans.lint import plan_on_disk
from planrun.store.journal import Journal
from planrun.store.locks import Lock
from planrun.store.paths import claim_file, unsaved_file


class Buffer:
    """An editor's claim on a plan. While it lasts, marks go to the editor and not to the file."""

    def __init__(self, path: Path, repository: Repository | None) -> None:
        self._path, self.repository = path, repository
        self._claim = None if sys.platform == "win32" else Lock.take(claim_file(path), shared=True)
        self._made = {run.origin.id: self._journal.mirrored(run.origin.id) for run in self._runs()}
        """By run: the marks that have been in this buffer, or were on disk when it was opened."""
        self._unsaved: dict[str, dict[str, Mark]] = {}
        self._extra: list[Mark] = []
        self._typing: Lock | None = None
        self._checklist = ChecklistBuffer.of(path)

    def add(self, mark: Mark) -> None:
        """Queues a mark that belongs to no run, such as a skip."""
        self._extra.append(mark)

    def made(self, run_id: str) -> Collection[str]:
        """The names of that run's marks that have been in this buffer."""
        # Any other run is too old to owe anything, or so new that nothing of it has been mirrored.
        return self._made[run_id] if run_id in self._made else self._journal.mirrored(run_id)

    def require_saved(self, plan: Plan) -> None:
        """Refuses if the editor's tasks differ from the saved file's, which a run starts from."""
        repository, text = self.repository, read_text(self._path)[0]
        if repository and repository.unfinished(self._path):
            return
        if repository and repository.has_journal:
            text = write_marks.as_it_will_be(repository.journal, self._path, text)
        if _work(parse(text)) != _work(plan):
            raise PlanrunError(
                f"The tasks in {self._path.name} differ from the saved file. Save it, then run it."
            )

    def next_edits(self, plan: Plan) -> list[Edit]:
        """The edits to ask of the editor next. A mark counts as made once the text shows it."""
        if self._checklist and (edits := self._checklist.next_edits(plan)):
            return edits
        for run in self._runs():
            # Another editor's save does not bring a mark into this buffer, so the journal's list
            # counts only as it stood when the buffer was opened.
            if pending := write_marks.pending(run, self._made.setdefault(run.origin.id, set())):
                if edits := edits_for(plan, list(pending.values()), known_specs(run)):
                    return edits
                self._made[run.origin.id] |= pending.keys()
                self._unsaved.setdefault(run.origin.id, {}).update(pending)
        if self._extra and (edits := edits_for(plan, self._extra, [t.spec for t in plan.tasks])):
            return edits
        self._extra = []
        return []

    def note_text(self, text: str) -> None:
        """Lets others know whether writing the file would clash with the user's typing."""
        try:
            unsaved = self._claim is not None and text != read_text(self._path)[0]
        except PlanrunError:
            unsaved = False
        if unsaved and self._typing is None:
            self._typing = Lock.take(unsaved_file(self._path), shared=True)
        elif not unsaved and self._typing:
            self._typing.release()
            self._typing = None

    def agent_wrote(self) -> bool:
        """Whether a chat agent has changed this checklist since the last look."""
        return self._checklist is not None and self._checklist.look_at_disk()

    def look_at_disk(self) -> None:
        """Notices marks that reached the file without a save of this buffer."""
        if not (self._unsaved and (on_disk := plan_on_disk(self._path))):
            return
        for run in self._runs():
            marks = list(self._unsaved.get(run.origin.id, {}).values())
            if marks and not edits_for(on_disk, marks, known_specs(run)):
                self._journal.note_mirrored(run.origin.id, self._unsaved.pop(run.origin.id))

    def saved(self) -> None:
        if self._checklist:
            self._checklist.look_at_disk()
        for run_id in list(self._unsaved):
            self._journal.note_mirrored(run_id, self._unsaved.pop(run_id))

    def close(self) -> None:
        """Gives up the claim, and writes the marks that were never saved to the file."""
        if self._checklist:
            self._checklist.close()
        for lock in filter(None, (self._claim, self._typing)):
            lock.release()
        for run in self._runs():
            write_marks.to_disk(self._journal, run)

    def _runs(self) -> list[Run]:
        if self.repository is None:
            return []
        try:
            listed = self.repository.listed(self._path)[: write_marks.RECENT_RUNS]
            handles = [self.repository.run(run.id) for run in reversed(listed)]
            runs = [handle.state for handle in handles if not was_replaced(handle)]
        except PlanrunError:
            return []
        return [run for run in runs if write_marks.on_base_branch(run)]

    @property
    def _journal(self) -> Journal:
        assert self.repository is not None
        return self.repository.journal


def _work(plan: Plan) -> list[tuple[str, bool, bool]]:
    return [(task.spec.fingerprint, task.done, bool(task.skip)) for task in plan.tasks]
