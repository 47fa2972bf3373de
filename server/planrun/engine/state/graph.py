"""Walks over the dependencies between a run's tasks."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from planrun.engine.state.run import Run, TaskRun


def cleared(run: Run) -> set[str]:
    """The keys of the tasks that no other has to wait for.

    Order carries through a task that is not run: if 2 is skipped, 3 still waits for 1.
    """
    to_do = {task.key for task in run.to_do}
    not_run = _dependants(t for key, t in run.tasks.items() if key not in to_do and not t.verdict)
    return run.tasks.keys() - to_do - _reach(to_do & not_run.keys(), not_run.__getitem__)


def unhindered(run: Run) -> list[TaskRun]:
    """The tasks that are still to do and that wait for no other, in the plan's order."""
    clear = cleared(run)
    return [
        task
        for key, task in run.tasks.items()
        if key not in clear and clear.issuperset(task.entry.needs)
    ]


def chain_lengths(run: Run) -> dict[str, int]:
    """For each task, the most tasks still to do on one path that begins with it."""
    dependants = Counter(need for task in run.tasks.values() for need in task.entry.needs)
    lengths = dict.fromkeys(run.tasks, 0)
    queue = [key for key in run.tasks if key not in dependants]
    while queue:
        task = run.tasks[key := queue.pop()]
        lengths[key] += run.has_to_do(task)
        for need in task.entry.needs:
            lengths[need] = max(lengths[need], lengths[key])
            dependants[need] -= 1
            if not dependants[need]:
                queue.append(need)
    return lengths


def with_dependencies(run: Run, keys: Iterable[str]) -> set[str]:
    return _reach(keys, lambda key: run.tasks[key].entry.needs)


def with_dependants(run: Run, keys: Iterable[str]) -> set[str]:
    return _reach(keys, _dependants(run.tasks.values()).__getitem__)


def _dependants(tasks: Iterable[TaskRun]) -> dict[str, list[str]]:
    dependants = defaultdict(list)
    for task in tasks:
        for need in task.entry.needs:
            dependants[need].append(task.key)
    return dependants


def _reach(keys: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> set[str]:
    seen = set(keys)
    queue = list(seen)
    while queue:
        fresh = set(neighbours(queue.pop())) - seen
        seen |= fresh
        queue.extend(fresh)
    return seen
