"""The rules for a task that an earlier run has landed, and whose box is open all the same.

Nothing shows whether a person cleared the box or an editor's Undo did, so that alone never repeats
a step with outside effects.
"""

from planrun.engine.messages.phases import Phase
from planrun.engine.rules import checkout
from planrun.engine.state.run import Run, TaskRun


def unasked(run: Run) -> list[TaskRun]:
    """Those that are open, and that nobody has asked to have run again."""
    tasks = (run.tasks[key] for key in run.landed_before if key not in run.to_repeat)
    return [task for task in tasks if task.phase is Phase.PENDING]


def needs_asking(run: Run, task: TaskRun) -> bool:
    """Whether an open box is not enough to run this task."""
    return run.ran_before(task.key) and checkout.is_uncertain_if_lost(run, task)


def runs_if_named(run: Run, task: TaskRun) -> bool:
    """The run does not notice that a tick which it made again was taken out, so a name will do."""
    reticked = task.phase is Phase.TICKED and task.reticks > 0
    return is_left_out(run, task) or reticked or run.carries_over(task)


def is_left_out(run: Run, task: TaskRun) -> bool:
    """Whether the run counts it as done, though its box is open."""
    if task.phase is not Phase.TICKED or task.reticks or not needs_asking(run, task):
        return False
    if run.carries_over(task):
        return False
    steps = enumerate(task.spec.steps)
    return any(not step.manual and at not in task.entry.ticked for at, step in steps)
