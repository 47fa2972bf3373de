"""The order that a plan implies: what runs in turn, and what runs together."""

from collections.abc import Collection, Sequence
from heapq import heappop, heappush

from planrun.plan.dialects.outline import TaskOutline

# Every task of a batch waits for all of the batch before, which is quadratic for two wide ones.
_MAX_EDGES_PER_TASK = 32


def running_order(tasks: Sequence[TaskOutline], needs: Sequence[Collection[int]]) -> list[int]:
    """By rank and then by line, but a task that needs a later one steps back behind it."""
    waiting = [len(needed) for needed in needs]
    dependants: list[list[int]] = [[] for _ in tasks]
    for index, needed in enumerate(needs):
        for need in needed:
            dependants[need].append(index)
    ready = sorted((task.rank, index) for index, task in enumerate(tasks) if not waiting[index])
    order = []
    while ready:
        _, index = heappop(ready)
        order.append(index)
        for dependant in dependants[index]:
            waiting[dependant] -= 1
            if not waiting[dependant]:
                heappush(ready, (tasks[dependant].rank, dependant))
    # What is left is on a cycle or behind one, which the graph reports.
    return order + [index for index, count in enumerate(waiting) if count]


def predecessors(tasks: Sequence[TaskOutline], order: Sequence[int]) -> dict[int, Sequence[int]]:
    """For each task, those that run just before it."""
    found: dict[int, Sequence[int]] = {}
    before: list[int] = []
    for batch in _batches(tasks, order):
        if len(before) * len(batch) > _MAX_EDGES_PER_TASK * (len(before) + len(batch)):
            first = batch.pop(0)
            found[first], before = before, [first]
        found.update(dict.fromkeys(batch, before))
        before = batch
    return found


def _batches(tasks: Sequence[TaskOutline], order: Sequence[int]) -> list[list[int]]:
    batches: list[list[int]] = []
    for index in order:
        batch = tasks[index].batch
        if batch is not None and batches and tasks[batches[-1][0]].batch == batch:
            batches[-1].append(index)
        else:
            batches.append([index])
    return batches
