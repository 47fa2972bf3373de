"""The agent tasks that deploy, publish or need an account, and that no gate holds."""

from planrun.engine.run_kinds import kind_of
from planrun.engine.state.run import Run, TaskRun


def ungated(run: Run) -> list[TaskRun]:
    """Those that the run has to do, or has begun."""
    return [
        task
        for task in run.tasks.values()
        if task.spec.outside_effect and not task.gated_at_start
        if (task.attempts or run.has_to_do(task)) and not kind_of(run).only_checks(task)
    ]
