"""A chat agent's checklist that an editor holds: its changes go to the buffer, not the disk."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Self

from planrun.errors import PlanrunError
from planrun.plan.model import Edit, Plan
from planrun.store.chat.checklist.file import ChecklistFile
from planrun.store.chat.checklist.markdown import applied, edits_to_make
from planrun.store.chat.checklist.model import ChecklistChange, Replace
from planrun.store.chat.checklist.pending_edits import ledger_file
from planrun.store.chat.folders import make_ignored
from planrun.store.file_stamps import FileWatcher
from planrun.store.locks import Lock


class ChecklistBuffer:
    """While this exists, no chat writes the file. An error here only leaves changes pending."""

    def __init__(self, file: ChecklistFile) -> None:
        self._file = file
        make_ignored(file.editor_lock.parent)
        self._ledger = FileWatcher(ledger_file(file.root))
        self._hold = Lock.take(file.editor_lock, shared=True)
        self._owed: dict[int, ChecklistChange] = {}
        self._made: set[int] = set()
        self._noticed: set[int] = set()
        self._text: str | None = None
        self.look_at_disk()

    @classmethod
    def of(cls, path: Path) -> Self | None:
        """None for any file but a checklist."""
        if path.parts[-3:-1] == (".planrun", "plans") and sys.platform != "win32":
            with suppress(PlanrunError, OSError):
                return cls(ChecklistFile(path.parents[2], path.name))
        return None

    def next_edits(self, plan: Plan) -> list[Edit]:
        """The edits to ask of the editor next. A change is made once the text shows it."""
        self._text = plan.text
        if self._owed.keys() - self._made:
            # The plan may have been deleted or replaced again since the last look.
            self._read_ledger()
        for number, change in self._owed.items():
            if number not in self._made and (edits := edits_to_make(plan, change)):
                waits = isinstance(change, Replace) and not self._may_replace(plan.text)
                return [] if waits else edits
            self._made.add(number)
        return []

    def look_at_disk(self) -> bool:
        """Settles the changes that have been saved, and says whether new ones have come."""
        with suppress(PlanrunError, OSError):
            if self._made and self._is_saved():
                with self._file.ledger(write=True) as ledger:
                    ledger.settle(self._made)
                self._made = set()
        if self._ledger.may_have_changed():
            self._read_ledger()
        before, self._noticed = self._noticed, set(self._owed)
        return not self._noticed <= before

    def close(self) -> None:
        """Lets go of the file, and writes the changes that were never saved to it."""
        self._hold.release()
        with suppress(PlanrunError, OSError), self._file.ledger(write=True) as ledger:
            self._file.flush(ledger)

    def _read_ledger(self) -> None:
        with suppress(PlanrunError, OSError), self._file.ledger() as ledger:
            self._owed = ledger.owed()

    def _is_saved(self) -> bool:
        on_disk = self._file.on_disk()
        made = (change for number, change in self._owed.items() if number in self._made)
        return on_disk in (self._text, applied(on_disk, made))

    def _may_replace(self, text: str) -> bool:
        """Whether the text may be replaced. A user's edits are saved and copied first."""
        with suppress(PlanrunError, OSError):
            with self._file.ledger() as ledger:
                if self._file.may_go(ledger, text):
                    return True
            if self._file.on_disk() == text:
                with self._file.ledger(write=True) as ledger:
                    self._file.keep_copy(ledger, text)
                return True
        return False
