"""A plan that an editor holds: the marks that it is owed, and when they have reached the disk."""

import sys
from pathlib import Path

from planrun.engine.marks import known_specs
from planrun.engine.state import Run
from planrun.errors import PlanrunError
from planrun.plan.edits import edits_for
from planrun.plan.marks import Mark
from planrun.plan.model import Edit, Plan
from planrun.runtime import mirror
from planrun.service.reading import read_plan
from planrun.service.repository import Repository
from planrun.store.locks import Lock
from planrun.store.places import claim_file


class Buffer:
    """While this exists, no controller writes the file."""

    def __init__(self, path: Path, repository: Repository | None) -> None:
        self._path, self._repository = path, repository
        self._claim = None if sys.platform == "win32" else Lock.take(claim_file(path), shared=True)
        self._made: dict[str, set[str]] = {}
        """By run: the marks that have been in this buffer, or were on disk when it was opened."""
        self._unsaved: dict[str, dict[str, Mark]] = {}
        self._extra: list[Mark] = []
        for run in self._runs():
            self._made[run.origin.id] = self._mirrored(run)

    def add(self, mark: Mark) -> None:
        """A mark that belongs to no run."""
        self._extra.append(mark)

    def owed(self) -> set[str]:
        return {f"{run.origin.id}:{name}" for run in self._runs() for name in self._pending(run)}

    def next_edits(self, plan: Plan) -> list[Edit]:
        """A mark counts as made only once the text shows it, whatever the editor answered."""
        for run in self._runs():
            if pending := self._pending(run):
                if edits := edits_for(plan, list(pending.values()), known_specs(run)):
                    return edits
                self._made[run.origin.id] |= pending.keys()
                self._unsaved.setdefault(run.origin.id, {}).update(pending)
        edits = (
            edits_for(plan, self._extra, [task.spec for task in plan.tasks]) if self._extra else []
        )
        if not edits:
            self._extra = []
        return edits

    def look_at_disk(self) -> None:
        """Notices marks that got there without a save of this buffer."""
        try:
            on_disk = read_plan(self._path) if self._unsaved else None
        except PlanrunError:
            return
        for run in self._runs():
            marks = list(self._unsaved.get(run.origin.id, {}).values())
            if on_disk and marks and not edits_for(on_disk, marks, known_specs(run)):
                self._note_saved(run.origin.id)

    def saved(self) -> None:
        for run_id in list(self._unsaved):
            self._note_saved(run_id)

    def close(self) -> None:
        """Marks that were never saved go to the file itself."""
        if self._claim:
            self._claim.release()
        for run in self._runs():
            assert self._repository is not None
            mirror.to_disk(self._repository.journal, run)

    def _runs(self) -> list[Run]:
        if self._repository is None:
            return []
        try:
            listed = self._repository.listed(self._path)[: mirror.RECENT_RUNS]
            runs = [self._repository.run(run.id).state for run in reversed(listed)]
        except PlanrunError:
            return []
        return [run for run in runs if mirror.on_base_branch(run)]

    def _pending(self, run: Run) -> dict[str, Mark]:
        # Another editor's save does not bring a mark into this buffer, so the journal's list
        # counts only as it stood when the buffer was opened.
        return mirror.pending(run, self._made.setdefault(run.origin.id, set()))

    def _mirrored(self, run: Run) -> set[str]:
        assert self._repository is not None
        return self._repository.journal.mirrored(run.origin.id)

    def _note_saved(self, run_id: str) -> None:
        assert self._repository is not None
        self._repository.journal.note_mirrored(run_id, self._unsaved.pop(run_id))
