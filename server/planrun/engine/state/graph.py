"""Walks over the dependencies between a run's tasks."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from planrun.engine.state.run import Run, TaskRun


def cleared(run: Run) -> set[str]:
    """The keys of the tasks that no other has to wait for.

    Order carries through a task that is not run: if 2 is skipped, 3 still waits for 1.
    """
    done = {key for key, task in run.tasks.items() if task.verdict}
    missing: dict[str, int] = {}
    waiting_on: dict[str, list[str]] = defaultdict(list)
    for key, task in run.tasks.items():
        if not task.verdict and (task.settled or not run.wants(task)):
            needs = [need for need in task.entry.needs if need not in done]
            missing[key] = len(needs)
            for need in needs:
                waiting_on[need].append(key)
    queue = [key for key, count in missing.items() if count == 0]
    while queue:
        key = queue.pop()
        done.add(key)
        for dependant in waiting_on[key]:
            missing[dependant] -= 1
            if missing[dependant] == 0:
                queue.append(dependant)
    return done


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
        lengths[key] += run.wants(task) and not task.settled
        for need in task.entry.needs:
            lengths[need] = max(lengths[need], lengths[key])
            dependants[need] -= 1
            if not dependants[need]:
                queue.append(need)
    return lengths


def with_dependencies(run: Run, keys: Iterable[str]) -> set[str]:
    return _reach(keys, lambda key: run.tasks[key].entry.needs)


def with_dependants(run: Run, keys: Iterable[str]) -> set[str]:
    dependants: dict[str, list[str]] = defaultdict(list)
    for key, task in run.tasks.items():
        for need in task.entry.needs:
            dependants[need].append(key)
    return _reach(keys, lambda key: dependants[key])


def _reach(keys: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> set[str]:
    seen = set(keys)
    queue = list(seen)
    while queue:
        fresh = set(neighbours(queue.pop())) - seen
        seen |= fresh
        queue.extend(fresh)
    return seen
