"""Keeps a step of a run from taking time in proportion to the plan."""

from collections.abc import Callable
from functools import wraps
from itertools import compress, count
from operator import is_not
from typing import TypeVar, cast

from planrun.engine.state.run import Run, TaskRun

Answer = TypeVar("Answer")


def remembered(work_out: Callable[[Run], Answer]) -> Callable[[Run], Answer]:
    """For a walk over all tasks whose answer stays the same while attempts are merely under way.

    Nobody may change the answer, since it is shared.
    """

    @wraps(work_out)
    def answer(run: Run) -> Answer:
        if work_out not in run.derived:
            run.derived[work_out] = work_out(run)
        return cast(Answer, run.derived[work_out])

    return answer


def for_each_task(work_out: Callable[[TaskRun], Answer | None]) -> Callable[[Run], list[Answer]]:
    """Gives the answers that are not empty, in the plan's order.

    A task that changes is replaced, so only the new ones are asked. The lists that are kept are
    never changed, since a job's copy of the run shares them.
    """

    @wraps(work_out)
    def answers(run: Run) -> list[Answer]:
        tasks = list(run.tasks.values())
        asked, earlier = run.per_task.get(work_out, ((), ()))
        found = [*earlier[: len(tasks)], *map(work_out, tasks[len(asked) :])]
        for index in compress(count(), map(is_not, tasks, asked)):
            found[index] = work_out(tasks[index])
        run.per_task[work_out] = tasks, found
        return list(filter(None, found))

    return remembered(answers)
