"""What the plan's text should show of a run."""

from planrun.engine.messages.phases import Phase
from planrun.engine.state.run import Run, TaskRun
from planrun.plan.edits.apply_marks import apply_marks
from planrun.plan.edits.marks import Mark, Note, Skip, Tick, Unnote, Unskip, Untick
from planrun.plan.model import TaskSpec
from planrun.plan.tasks.boxless import is_boxless, title_step


def marks_of(run: Run) -> dict[str, Mark]:
    """Each mark under a name that is new whenever the mark has to be made anew.

    A named mark is made once in the user's file, so a box that they untick stays unticked.
    """
    marks: dict[str, Mark] = {}
    for key, task in run.tasks.items():
        if task.reticks and task.phase is Phase.TICKED and run.ran_before(key):
            steps = tuple(at for at, step in enumerate(task.spec.steps) if not step.manual)
            marks[f"retick:{key}#{task.reticks}"] = Tick(task.spec, steps)
        if run.carries_over(task) and (step := title_step(task.spec)) is not None:
            marks[f"carried:{key}"] = Tick(task.spec, (step,))
        if not (task.attempts or task.skips) or task.entry.mends:
            continue
        # A cancel takes back the work that has not landed.
        if task.verdict and (task.landed or not run.cancelled):
            late = "+box" if task.entry.gained_a_box else ""
            marks[f"tick:{key}@{task.attempts}{late}"] = Tick(task.entry.spec, task.verdict.steps)
        elif task.skips or task.phase is not Phase.TICKED:
            marks |= _untick(task)
        if task.skips:
            marks |= _skip_line(task)
    for index, note in enumerate(run.notes):
        if run.cancelled and index >= run.landed_notes:
            marks[f"unnote:{index}"] = Unnote(note)
        else:
            marks[f"note:{index}"] = Note(note)
    # Not sooner than a landing, since a changed file would make `git stash pop` fail.
    again = f"+{run.catch_ups}" if run.catch_ups else ""
    return {f"{name}{again}": mark for name, mark in marks.items()} if again else marks


def file_marks(run: Run) -> dict[str, Mark]:
    """The marks for the user's file, which may have to stay as it is until the work lands."""
    marks = marks_of(run)
    if run.ticks_as_it_goes or run.landed == run.head:
        return marks
    landed = {task.spec.id for task in run.tasks.values() if task.landed}
    shown: dict[str, Mark] = {
        n: m for n, m in marks.items() if isinstance(m, Tick) and m.task.id in landed
    }
    if run.ticks_withdrawn:
        inverses = ((name, _inverse(run, marks[name])) for name in marks if name not in shown)
        shown |= {f"withdraw:{name}": mark for name, mark in inverses if mark}
    return shown


def _inverse(run: Run, mark: Mark) -> Mark | None:
    if isinstance(mark, Tick):
        entries = (task.entry for task in run.tasks.values() if task.spec is mark.task)
        theirs = next(entries).ticked
        return Untick(mark.task, tuple(step for step in mark.steps if step not in theirs))
    if isinstance(mark, Note):
        return None if mark.text in run.notes[: run.landed_notes] else Unnote(mark.text)
    return Unskip(mark.task) if isinstance(mark, Skip) else None


def _untick(task: TaskRun) -> dict[str, Mark]:
    steps = task.verdict.steps if task.verdict else task.undone
    ours = tuple(step for step in steps if step not in task.entry.ticked)
    # A task that was done with no box may have been given a ticked one since.
    had_none = is_boxless(task.spec) or task.entry.gained_a_box
    was_done = steps or (had_none and (task.verdict or task.rolled_back))
    if had_none and (own := title_step(task.spec)) is not None:
        ours = (own,)
    return {f"untick:{task.key}@{task.attempts}": Untick(task.spec, ours)} if was_done else {}


def _skip_line(task: TaskRun) -> dict[str, Mark]:
    name = f"{task.key}#{task.skips}"
    if task.phase is Phase.SKIPPED:
        return {} if task.skipped_by_hand else {f"skip:{name}": Skip(task.spec, task.reason)}
    return {} if task.phase is Phase.DISCARDED else {f"unskip:{name}": Unskip(task.spec)}


def known_specs(run: Run) -> list[TaskSpec]:
    """The plan's tasks as the run knows them, by which a mark finds its task in an edited text."""
    return [task.entry.spec for task in run.tasks.values() if not task.entry.mends]


def marked(run: Run, text: str, *more: Mark) -> str:
    """`text` with the run's marks put in."""
    return apply_marks(text, [*marks_of(run).values(), *more], known_specs(run))
