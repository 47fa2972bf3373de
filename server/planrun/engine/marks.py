"""What the plan's text should show of a run."""

from planrun.engine.phases import Phase
from planrun.engine.state import Run, remembered
from planrun.plan.marking import apply_marks
from planrun.plan.marks import Mark, Note, Skip, Tick, Unnote, Unskip, Untick
from planrun.plan.model import TaskSpec


@remembered
def marks_of(run: Run) -> dict[str, Mark]:
    """Each mark under a name that is new whenever the mark has to be made anew.

    A named mark is made once in the user's file, so a box that they untick stays unticked.
    """
    marks: dict[str, Mark] = {}
    for key, task in run.tasks.items():
        if task.entry.mends or not (task.attempts or task.skips):
            continue
        if task.phase is Phase.TICKED and not task.skips:
            continue
        spec, name = task.entry.spec, f"{key}@{task.attempts}"
        if task.verdict and (task.landed or not run.cancelled):
            marks[f"tick:{name}"] = Tick(spec, task.verdict.steps)
        elif steps := (task.verdict.steps if task.verdict else task.undone):
            marks[f"untick:{name}"] = Untick(
                spec, tuple(step for step in steps if step not in task.entry.ticked)
            )
        if not task.skips:
            continue
        if task.phase is Phase.SKIPPED:
            if not task.skipped_by_hand:
                marks[f"skip:{key}#{task.skips}"] = Skip(spec, task.reason)
        elif task.phase is not Phase.DISCARDED:
            marks[f"unskip:{key}#{task.skips}"] = Unskip(spec)
    for index, note in enumerate(run.notes):
        if run.cancelled and index >= run.landed_notes:
            marks[f"unnote:{index}"] = Unnote(note)
        else:
            marks[f"note:{index}"] = Note(note)
    return marks


@remembered
def known_specs(run: Run) -> list[TaskSpec]:
    return [task.entry.spec for task in run.tasks.values() if not task.entry.mends]


def marked(run: Run, text: str, *more: Mark) -> str:
    return apply_marks(text, [*marks_of(run).values(), *more], known_specs(run))
