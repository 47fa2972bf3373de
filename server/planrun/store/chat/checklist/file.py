"""A checklist kept as a file under `.planrun/plans/`.

The checklist is the file's text plus the changes that the ledger still owes it. A change is owed
for as long as an editor holds the file, because a write under an unsaved buffer is erased by the
next save, or makes that save a conflict.
"""

import os
import sys
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from planrun.errors import PlanrunError
from planrun.plan.encoding import Encoding, NotText, decode
from planrun.plan.limits import MAX_PLAN_BYTES
from planrun.plan.parse import parse
from planrun.store.atomic_write import write_atomically
from planrun.store.chat.checklist.markdown import applied, checklist_in, digest, render
from planrun.store.chat.checklist.model import Checklist, Decide, Replace, changed
from planrun.store.chat.checklist.pending_edits import Ledger, open_ledger
from planrun.store.chat.folders import located, make_ignored
from planrun.store.locks import Lock


class ChecklistFile:
    def __init__(self, root: Path, name: str) -> None:
        self.root, self._name = root, name
        self.path = located(root, "plans", name)
        self.editor_lock = located(root, "planner", f"{name}.lock")
        """Shared by the editors that take this file's changes in their buffers."""
        self.copy: Path | None = None
        """Where the user's version went, if this object has replaced or deleted one."""

    def ledger(self, *, write: bool = False) -> AbstractContextManager[Ledger]:
        return open_ledger(self.root, self._name, write=write)

    def read(self) -> Checklist | None:
        with self.ledger() as ledger:
            return self._as_owed(ledger)

    def is_saved(self) -> bool:
        """Writes the pending changes unless an editor holds the file. True if none is left."""
        with self.ledger(write=True) as ledger:
            self.flush(ledger)
            return not ledger.owed()

    def change(self, decide: Decide) -> Checklist:
        with self.ledger(write=True) as ledger:
            before = self._as_owed(ledger)
            change = decide(before)
            ledger.owe(change)
            if isinstance(change, Replace):
                ledger.note_expendable(digest(render(change)))
            after = self._as_owed(ledger)
            if after != changed(before, change):
                raise PlanrunError(
                    f"{self.path} cannot take that change: the step has no box of its own, or the "
                    "file has just been edited. Look at it with `get_plan_status`, and try again."
                )
            self.flush(ledger)
        assert after is not None
        return after

    def delete(self) -> None:
        with self.ledger(write=True) as ledger:
            if (text := self.on_disk()) is not None:
                self.keep_copy(ledger, text)
            ledger.settle(ledger.owed())
            self.path.unlink(missing_ok=True)

    def flush(self, ledger: Ledger) -> None:
        """Writes the pending changes, unless an editor holds the file."""
        free = nullcontext() if sys.platform == "win32" else Lock.try_take(self.editor_lock)
        if free is None:
            return
        with free:
            owed, old = ledger.owed(), self._bytes()
            text, encoding = (None, Encoding()) if old is None else self._decode(old)
            wanted = applied(text, owed.values())
            if wanted is not None and wanted != text:
                if any(isinstance(change, Replace) for change in owed.values()):
                    encoding = Encoding()
                    if text is not None:
                        self.keep_copy(ledger, text)
                self._write(old, encoding.encode(wanted))
            ledger.settle(owed)

    def keep_copy(self, ledger: Ledger, text: str) -> None:
        """Keeps a copy of a text that is about to be replaced, if the user has edited it."""
        if not ledger.is_expendable(digest(text)):
            self.copy = self._place_for(text)
            self.copy.parent.mkdir(exist_ok=True)
            write_atomically(self.copy, Encoding().encode(text))

    def may_go(self, ledger: Ledger, text: str) -> bool:
        """Whether a text may be replaced: the user has not edited it, or there is a copy."""
        return ledger.is_expendable(digest(text)) or self._place_for(text).exists()

    def _place_for(self, text: str) -> Path:
        """A path for a copy: one that is free, or holds this very text. No copy is overwritten."""
        name, number = digest(text), 1
        while True:
            file = f"{self.path.stem}-{name}-{number}.md"
            place = located(self.root, "planner", "earlier", file)
            if not place.exists() or digest(place.read_bytes().decode(errors="replace")) == name:
                return place
            number += 1

    def on_disk(self) -> str | None:
        data = self._bytes()
        return None if data is None else self._decode(data)[0]

    def _as_owed(self, ledger: Ledger) -> Checklist | None:
        # The ledger comes first: reading it keeps writers out until the file has been read too.
        owed = ledger.owed()
        text = applied(self.on_disk(), owed.values())
        return None if text is None else checklist_in(parse(text))

    def _write(self, old: bytes | None, new: bytes) -> None:
        make_ignored(self.path.parent)
        writable = old is None or os.access(self.path, os.W_OK)
        if not (writable and write_atomically(self.path, new, lambda: self._bytes() != old)):
            raise PlanrunError(f"{self.path} is read-only, or has just been edited. Try again.")

    def _bytes(self) -> bytes | None:
        try:
            with self.path.open("rb") as file:
                return file.read(MAX_PLAN_BYTES + 1)
        except FileNotFoundError:
            return None

    def _decode(self, data: bytes) -> tuple[str, Encoding]:
        try:
            return decode(data)
        except NotText as error:
            raise PlanrunError(
                f"{self.path} cannot be read as a plan: {error}. Ask the user to mend or remove it."
            ) from None
