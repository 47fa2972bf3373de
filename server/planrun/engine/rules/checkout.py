"""The rules that follow from where a task works: in a lane, or in the user's checkout.

A lane is disposable, and there are many. There is one checkout, and what a worker does there
cannot be thrown away. `Run.in_checkout` says which of the two a task has.
"""

from planrun.engine.state import graph
from planrun.engine.state.run import Run, TaskRun


def runs_alone(run: Run, task: TaskRun) -> bool:
    """Whether no other effect may be under way beside one of this task's."""
    return run.in_checkout(task)


def occupant(run: Run) -> TaskRun | None:
    """The task whose unaccepted work or lost worker is in the checkout, keeping others out."""
    tried = (t for t in run.tasks.values() if t.attempts and not t.verdict and not t.settled)
    for task in filter(run.in_checkout, tried):
        can_go_on = run.wants(task) and graph.cleared(run).issuperset(task.entry.needs)
        if (task.uncertain and not task.approved) or (task.work and can_go_on):
            return task
    return None


def lands_as_it_goes(run: Run) -> bool:
    """Whether each commit lands at once, before any review, as in a run in place."""
    return run.origin.in_place


def lands_earlier_work(run: Run, task: TaskRun) -> bool:
    """Whether this task takes the work of the lanes to the user's branch before the run ends."""
    return run.in_checkout(task) and not lands_as_it_goes(run)


def awaiting_a_commit(run: Run) -> list[TaskRun]:
    """The accepted tasks whose work lies uncommitted in the checkout, as it does until it lands."""
    return [t for t in run.tasks.values() if t.verdict and not t.landed and run.in_checkout(t)]


def lands_at_once(run: Run, task: TaskRun) -> bool:
    """Whether its commit lands as soon as it is accepted, as the fix that such a one needs does."""
    return run.in_checkout(task) or lands_as_it_goes(run) or bool(awaiting_a_commit(run))


def is_uncertain_if_lost(run: Run, task: TaskRun) -> bool:
    """Whether a lost worker may have had side effects, so that only a person may start another."""
    return task.spec.kind == "shell" or run.in_checkout(task)


def may_drop_work(run: Run, task: TaskRun) -> bool:
    """Whether its unaccepted work can be forgotten without leaving changed files behind."""
    return not run.in_checkout(task)


def sees_users_commits(run: Run, task: TaskRun) -> bool:
    """Whether it has the user's new commits without a merge into the run's branch."""
    return run.in_checkout(task)


def agents_reach_the_plan(run: Run) -> bool:
    """Whether an edit of the user's plan file may be an agent's."""
    return any(
        t.attempts and t.spec.kind == "agent" and run.in_checkout(t) for t in run.tasks.values()
    )


def has_own_commits(run: Run, task: TaskRun) -> bool:
    """Whether commits that its worker made stay as they are, below the task's own commit."""
    return task.work is not None and run.in_checkout(task)


def has_lanes(run: Run) -> bool:
    """Whether tasks can work side by side, as they cannot in a run in place."""
    return not run.origin.in_place
