"""What the plan's text should show of a run."""

from collections.abc import Iterator

from planrun.engine.messages.phases import Phase
from planrun.engine.state.run import Run, TaskRun
from planrun.plan.edits.apply_marks import apply_marks
from planrun.plan.edits.marks import Mark, Note, Skip, Tick, Unnote, Unskip, Untick
from planrun.plan.model import TaskSpec


def marks_of(run: Run) -> dict[str, Mark]:
    """Each mark under a name that is new whenever the mark has to be made anew.

    A named mark is made once in the user's file, so a box that they untick stays unticked.
    """
    marks = {
        name: mark
        for task in run.tasks.values()
        if (task.attempts or task.skips) and not task.entry.mends
        for name, mark in _marks_for(task, stands=task.landed or not run.cancelled)
    }
    for index, note in enumerate(run.notes):
        if run.cancelled and index >= run.landed_notes:
            marks[f"unnote:{index}"] = Unnote(note)
        else:
            marks[f"note:{index}"] = Note(note)
    return marks


def _marks_for(task: TaskRun, *, stands: bool) -> Iterator[tuple[str, Mark]]:
    """`stands` is false for work that a cancel took back."""
    key, spec = task.entry.key, task.entry.spec
    if task.verdict and stands:
        yield f"tick:{key}@{task.attempts}", Tick(spec, task.verdict.steps)
    elif task.skips or task.phase is not Phase.TICKED:
        steps = task.verdict.steps if task.verdict else task.undone
        if steps:
            ours = tuple(step for step in steps if step not in task.entry.ticked)
            yield f"untick:{key}@{task.attempts}", Untick(spec, ours)
    if task.skips and task.phase is Phase.SKIPPED:
        if not task.skipped_by_hand:
            yield f"skip:{key}#{task.skips}", Skip(spec, task.reason)
    elif task.skips and task.phase is not Phase.DISCARDED:
        yield f"unskip:{key}#{task.skips}", Unskip(spec)


def known_specs(run: Run) -> list[TaskSpec]:
    """The plan's tasks as the run knows them, by which a mark finds its task in an edited text."""
    return [task.entry.spec for task in run.tasks.values() if not task.entry.mends]


def marked(run: Run, text: str, *more: Mark) -> str:
    """`text` with the run's marks put in."""
    return apply_marks(text, [*marks_of(run).values(), *more], known_specs(run))
