"""A plan that is open in an editor: which marks it still needs, and which have been saved."""

import re
import sys
from collections.abc import Collection
from pathlib import Path

from planrun.engine.state.plan_marks import known_specs, marked, marks_of
from planrun.engine.state.run import Run
from planrun.errors import PlanrunError
from planrun.plan.edits.marks import Mark, Tick
from planrun.plan.edits.ticks import edits_for, without_a_place
from planrun.plan.model import Edit, Plan, TaskSpec
from planrun.plan.parse import parse
from planrun.runtime.plan_file import write_marks
from planrun.runtime.plan_file.read import read_text
from planrun.runtime.runs.repository import Repository
from planrun.service.chat.checklist.editor_buffer import ChecklistBuffer
from planrun.service.chat.checklist.replaced import was_replaced
from planrun.service.plans.lint import plan_on_disk
from planrun.store.journal import Journal
from planrun.store.locks import Lock
from planrun.store.paths import claim_file, left_unsaved_file, unsaved_file


class Buffer:
    """An editor's claim on a plan. While it lasts, marks go to the editor and not to the file."""

    def __init__(self, path: Path, repository: Repository | None, *, restores: bool) -> None:
        """`restores` says that the editor brings unsaved text back after a restart."""
        self._path, self.repository, self._restores = path, repository, restores
        self._claim = None if sys.platform == "win32" else Lock.take(claim_file(path), shared=True)
        if runs := self._runs():
            write_marks.owe_again(self._journal, path)
        self._made = {run.origin.id: self._journal.mirrored(run.origin.id) for run in runs}
        """By run: the marks that have been in this buffer, or were on disk when it was opened."""
        self._unsaved: dict[str, dict[str, Mark]] = {}
        self._extra: list[Mark] = []
        self._typing: Lock | None = None
        self._text = ""
        self._was_typed_in = False
        """Whether the text has differed from the file in more than boxes since they last agreed."""
        self._homeless: dict[str, dict[str, Tick]] = {}
        """By run: the ticks that count as made only because the text had no box for them."""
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
            if edits := self._late_ticks(run, plan, pending):
                return edits
        if self._extra and (edits := edits_for(plan, self._extra, [t.spec for t in plan.tasks])):
            return edits
        self._extra = []
        return []

    def note_text(self, text: str) -> None:
        """Lets others know whether writing the file would clash with the user's typing."""
        on_disk = _text_on_disk(self._path)
        unsaved = self._claim is not None and on_disk not in (text, None)
        before, self._text = self._text, text
        if self._typing and not unsaved and before != text:
            self._notice_revert(before, text)
        typed = unsaved and (self._was_typed_in or _unticked(text) != _unticked(on_disk or ""))
        self._was_typed_in = typed and self._restores
        if unsaved and self._typing is None:
            self._typing = Lock.take(unsaved_file(self._path), shared=True)
        elif not unsaved and self._typing:
            self._typing.release()
            self._typing = None
        self._note_left_unsaved(unsaved)

    def undone(self, before: Plan, after: Plan) -> None:
        """Owes the marks again that an Undo or Redo took out. Nobody meant to untick them."""
        if _marks_in(before) == _marks_in(after):
            return
        for run in self._runs():
            name, known = run.origin.id, known_specs(run)
            made = self._made.get(name, set())
            shown = _shown(before, {n: m for n, m in marks_of(run).items() if n in made}, known)
            if edits_for(after, list(shown.values()), known):
                made.difference_update(shown)
                for each in shown:
                    self._unsaved.get(name, {}).pop(each, None)
                self._journal.forget_mirrored(name, shown)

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

    def saved(self, plan: Plan) -> None:
        """`plan` is the editor's text now, which may have marks that came after the save."""
        if self._checklist:
            self._checklist.look_at_disk()
        for run in self._runs():
            if not (marks := self._unsaved.pop(run.origin.id, None)):
                continue
            if _text_on_disk(self._path) != plan.text and (on_disk := plan_on_disk(self._path)):
                shown, written = (_shown(each, marks, known_specs(run)) for each in (plan, on_disk))
                later = shown.keys() - written.keys()
                self._unsaved[run.origin.id] = {name: marks.pop(name) for name in later}
            self._journal.note_mirrored(run.origin.id, marks)

    def close(self, *, text_is_gone: bool) -> None:
        """Gives up the claim, and writes the marks that were never saved to the file."""
        self._note_left_unsaved(self._typing is not None and not text_is_gone)
        if self._checklist:
            self._checklist.close()
        for lock in filter(None, (self._claim, self._typing)):
            lock.release()
        for run in self._runs():
            write_marks.to_disk(self._journal, run)

    def _late_ticks(self, run: Run, plan: Plan, just_made: dict[str, Mark]) -> list[Edit]:
        """A step that was cut or reworded when its tick came gets it once it is back."""
        homeless = self._homeless.get(run.origin.id, {})
        if not (homeless or just_made):
            return []
        standing, known = marks_of(run), known_specs(run)
        ticks = {name: tick for name, tick in homeless.items() if name in standing}
        if ticks and (edits := edits_for(plan, list(ticks.values()), known)):
            return edits
        self._homeless[run.origin.id] = without_a_place(plan, {**ticks, **just_made}, known)
        return []

    def _notice_revert(self, before: str, on_disk: str) -> None:
        """Going back to the saved text discards the user's typing, but not the marks among it."""
        runs = [run for run in self._runs() if self._unsaved.get(run.origin.id)]
        # Only an editor that saves each mark holds none but among typing, even if that was undone.
        if any(self._was_typed_in or marked(run, before) != marked(run, on_disk) for run in runs):
            self.undone(parse(before), parse(on_disk))

    def _note_left_unsaved(self, unsaved: bool) -> None:
        """Kept up to date all along, since a server may be killed."""
        if unsaved and self._restores:
            left_unsaved_file(self._path).touch(0o600)
        else:
            left_unsaved_file(self._path).unlink(missing_ok=True)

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


def _text_on_disk(path: Path) -> str | None:
    try:
        return read_text(path)[0]
    except PlanrunError:
        return None


def _unticked(text: str) -> str:
    return re.sub(r"\[[xX]\]", "[ ]", text)


def _marks_in(plan: Plan) -> object:
    notes = [text for _, text in plan.notes.entries] if plan.notes else []
    return [([box.ticked for box in task.boxes], task.skip) for task in plan.tasks], notes


def _shown(plan: Plan, marks: dict[str, Mark], known: list[TaskSpec]) -> dict[str, Mark]:
    """The marks that the text shows. It seldom lacks any, so this bisects."""
    if not edits_for(plan, list(marks.values()), known):
        return marks
    items, half = list(marks.items()), len(marks) // 2
    parts = (items[:half], items[half:]) if half else ()
    return {n: mark for part in parts for n, mark in _shown(plan, dict(part), known).items()}


def _work(plan: Plan) -> list[tuple[str, bool, bool]]:
    return [(task.spec.fingerprint, task.done, bool(task.skip)) for task in plan.tasks]
