"""Brings a run's marks to the user's file, unless an editor has claimed it."""

import json
import os
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from itertools import filterfalse
from pathlib import Path

from planrun.engine.state.plan_marks import file_marks, known_specs, marks_of
from planrun.engine.state.run import Run
from planrun.errors import PlanrunError
from planrun.fault_points import fault_point
from planrun.plan.edits.apply_marks import apply_marks
from planrun.plan.edits.marks import Mark, Skip, Tick, Untick
from planrun.plan.encoding import Encoding
from planrun.plan.model import Plan
from planrun.repo.checkout import find_checkout
from planrun.repo.plan_location import own_checkout
from planrun.runtime.plan_file.read import plan_path, read_text
from planrun.store.atomic_write import write_atomically
from planrun.store.journal import Journal
from planrun.store.locks import Lock
from planrun.store.paths import Paths, claim_file, left_unsaved_file

RECENT_RUNS = 3
"""How many of a plan's runs may still owe it a mark."""
_LEFT_UNSAVED_S = 3 * 24 * 3600


def pending(run: Run, made: Collection[str]) -> dict[str, Mark]:
    """The marks for the user's file whose names are not in `made`."""
    marks = file_marks(run)
    return {name: marks[name] for name in filterfalse(made.__contains__, marks)}


def on_base_branch(run: Run) -> bool:
    """Whether the checkout is on the run's base branch, and so has this run's plan."""
    home = find_checkout(Path(run.origin.home))
    elsewhere = run.origin.home != run.origin.checkout or run.origin.plan_ignored
    return home is not None and (elsewhere or home.branch() == run.origin.base_branch)


def as_it_will_be(journal: Journal, path: Path, text: str, current: Run | None = None) -> str:
    """`text` with the marks that are still on their way, as in an editor's unsaved buffer."""
    recent = [listed for listed in journal.runs() if listed.plan == path][:RECENT_RUNS]
    ended = [journal.load(listed.id) for listed in reversed(recent) if listed.ended_at is not None]
    for run in (*ended, *([current] if current else [])):
        # Those that wait for the landing are on their way too.
        marks, made = (
            (marks_of if run is current else file_marks)(run),
            journal.mirrored(run.origin.id),
        )
        if on_base_branch(run) and (owed := [marks[name] for name in marks if name not in made]):
            text = apply_marks(text, owed, known_specs(run))
    return text


def to_disk(journal: Journal, run: Run, made: set[str] | None = None) -> tuple[str, str] | None:
    """Writes the marks that the plan file still lacks, unless an editor has claimed it.

    Gives the text before and after, if it wrote. `made` are marks that are known to be there
    already. It is brought up to date.
    """
    path = plan_path(run)
    if (claim := Lock.try_take(claim_file(path))) is None:
        return None
    with claim:
        made = set() if made is None else made
        made |= journal.mirrored(run.origin.id, among=pending(run, made))
        owed = pending(run, made)
        if not owed or not on_base_branch(run):
            return None
        if awaited := is_left_unsaved(path):
            owed = {name: mark for name, mark in owed.items() if isinstance(mark, Tick | Untick)}
        try:
            text, encoding = read_text(path)
            wanted = apply_marks(text, list(owed.values()), known_specs(run))
            if awaited and len(wanted) != len(text):
                return None
            if awaited:
                with left_unsaved_file(path).open("a") as missed:
                    missed.writelines(f"{json.dumps([run.origin.id, name])}\n" for name in owed)
            if wanted != text and not replace_text(path, encoding, text, wanted):
                return None
        except (PlanrunError, OSError):
            # The run never waits for a tick. The marks stay owed, and are tried again.
            return None
        fault_point("mirror:written")
        journal.note_mirrored(run.origin.id, owed)
        made.update(owed)
        return text, wanted


def is_left_unsaved(path: Path) -> bool:
    """Whether a window that has closed, or is reloading, will be back with unsaved text.

    VS Code then refuses to save over a file whose size has changed, and overwrites any other. So
    only ticks are written, and they are listed for `owe_again`.
    """
    try:
        return time.time() - left_unsaved_file(path).stat().st_mtime < _LEFT_UNSAVED_S
    except OSError:
        return False


def owe_again(journal: Journal, path: Path) -> None:
    """For an editor that claims a plan: its text may lack what was written while it was away."""
    with suppress(FileNotFoundError, ValueError):
        for line in left_unsaved_file(path).read_text().splitlines():
            run_id, name = json.loads(line)
            journal.forget_mirrored(run_id, [name])
        left_unsaved_file(path).write_text("")


def replace_text(path: Path, encoding: Encoding, old: str, new: str) -> bool:
    """Replaces the file, unless it is read-only or no longer holds `old`."""
    if not os.access(path, os.W_OK):
        return False
    before = encoding.encode(old)
    return write_plan(path, encoding.encode(new), unless=lambda: path.read_bytes() != before)


def write_plan(path: Path, data: bytes, unless: Callable[[], bool]) -> bool:
    """As `write_atomically`, but a kill leaves nothing in the checkout."""

    def at_the_last_moment() -> bool:
        fault_point("plan:staged")
        return unless()

    checkout = own_checkout(path)
    scratch_folder = Paths(checkout.git_dir).root if checkout else None
    return write_atomically(path, data, at_the_last_moment, 0o644, scratch_folder)


def write_mark(path: Path, plan: Plan, encoding: Encoding, mark: Skip | Tick) -> None:
    """For a mark that belongs to no run. `plan` and `encoding` are the file's, as just read."""
    wanted = apply_marks(plan.text, [mark], [task.spec for task in plan.tasks])
    advice = "Skip it there." if isinstance(mark, Skip) else "Tick it there."
    if (claim := Lock.try_take(claim_file(path))) is None:
        raise PlanrunError(f"{path.name} is open in an editor, and may be unsaved. {advice}")
    with claim:
        if isinstance(mark, Skip) and is_left_unsaved(path):
            raise PlanrunError(f"A closed editor has unsaved text of {path.name}. {advice}")
        if not replace_text(path, encoding, plan.text, wanted):
            raise PlanrunError(f"{path} is read-only, or has just changed. Try again.")
