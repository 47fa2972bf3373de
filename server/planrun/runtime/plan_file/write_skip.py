"""Writes a `skip:` line into a plan that has no run to do it."""

from pathlib import Path

from planrun.errors import PlanrunError
from planrun.plan.edits.apply_marks import apply_marks
from planrun.plan.edits.marks import Skip
from planrun.plan.encoding import Encoding
from planrun.plan.model import Plan
from planrun.runtime.plan_file.write_marks import replace_text
from planrun.store.locks import Lock
from planrun.store.paths import claim_file


def write_skip(path: Path, plan: Plan, encoding: Encoding, skip: Skip) -> None:
    """`plan` and `encoding` are the file's, as it was just read."""
    skipped = apply_marks(plan.text, [skip], [task.spec for task in plan.tasks])
    if (claim := Lock.try_take(claim_file(path))) is None:
        raise PlanrunError(f"{path.name} is open in an editor, and may be unsaved. Skip it there.")
    with claim:
        if not replace_text(path, encoding.encode(plan.text), encoding.encode(skipped)):
            raise PlanrunError(f"{path} is read-only, or has just changed. Try again.")
