"""What the plan's text should show of a run."""

from itertools import chain

from planrun.engine.messages.phases import Phase
from planrun.engine.state.run import Run, TaskRun
from planrun.engine.state.walks import for_each_task, remembered
from planrun.plan.edits.apply_marks import apply_marks
from planrun.plan.edits.marks import Mark, Note, Skip, Tick, Unnote, Unskip, Untick
from planrun.plan.model import TaskSpec


@remembered
def marks_of(run: Run) -> dict[str, Mark]:
    """Each mark under a name that is new whenever the mark has to be made anew.

    A named mark is made once in the user's file, so a box that they untick stays unticked.
    """
    if run.cancelled:
        of_tasks = [_marks_for(task, stands=task.landed) for task in run.tasks.values()]
    else:
        of_tasks = _standing_marks(run)
    marks = dict(chain.from_iterable(of_tasks))
    for index, note in enumerate(run.notes):
        if run.cancelled and index >= run.landed_notes:
            marks[f"unnote:{index}"] = Unnote(note)
        else:
            marks[f"note:{index}"] = Note(note)
    return marks


@for_each_task
def _standing_marks(task: TaskRun) -> list[tuple[str, Mark]]:
    return _marks_for(task, stands=True)


def _marks_for(task: TaskRun, *, stands: bool) -> list[tuple[str, Mark]]:
    """`stands` is false for work that a cancel took back."""
    marks: list[tuple[str, Mark]] = []
    if task.entry.mends or not (task.skips or (task.attempts and task.phase is not Phase.TICKED)):
        return marks
    key, spec = task.key, task.spec
    if task.verdict and stands:
        marks.append((f"tick:{key}@{task.attempts}", Tick(spec, task.verdict.steps)))
    elif steps := (task.verdict.steps if task.verdict else task.undone):
        ours = tuple(step for step in steps if step not in task.entry.ticked)
        marks.append((f"untick:{key}@{task.attempts}", Untick(spec, ours)))
    if task.skips and task.phase is Phase.SKIPPED:
        if not task.skipped_by_hand:
            marks.append((f"skip:{key}#{task.skips}", Skip(spec, task.reason)))
    elif task.skips and task.phase is not Phase.DISCARDED:
        marks.append((f"unskip:{key}#{task.skips}", Unskip(spec)))
    return marks


@for_each_task
def known_specs(task: TaskRun) -> TaskSpec | None:
    return None if task.entry.mends else task.spec


def marked(run: Run, text: str, *more: Mark) -> str:
    return apply_marks(text, [*marks_of(run).values(), *more], known_specs(run))
