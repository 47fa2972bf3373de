"""How much work a run has left, going only by what its own finished tasks took."""

import math
from collections.abc import Mapping, Sequence
from graphlib import TopologicalSorter
from statistics import fmean, quantiles

from planrun.engine.messages.phases import Phase
from planrun.engine.rules import checkout
from planrun.engine.state.run import TaskRun
from planrun.runtime.runs.repository import RunHandle
from planrun.service.text import duration

_FEWEST_SAMPLES = 3


def time_left(handle: RunHandle) -> str | None:
    """A range of times, in words. Waits for a person and the final review are not counted.

    None until every kind of task that is left has been timed, since a shell step says nothing of
    how long an agent takes.
    """
    run = handle.state
    work = [task for task in run.tasks.values() if run.wants(task) and task.spec.kind != "manual"]
    left = {task.key: task for task in work if not task.settled}
    timed: dict[str, list[float]] = {task.spec.kind: [] for task in left.values()}
    for task in work:
        if task.spec.kind in timed and task.phase is Phase.DONE and task.spent.seconds:
            timed[task.spec.kind].append(task.spent.seconds)
    samples = [len(seconds) for seconds in timed.values()]
    if run.cancelled or not left or min(samples) < _FEWEST_SAMPLES:
        return None
    usual = {kind: _usual_range(seconds) for kind, seconds in timed.items()}
    quick = {key: usual[task.spec.kind][0] for key, task in left.items()}
    slow = {key: usual[task.spec.kind][1] for key, task in left.items()}
    # A task that is under way may end at any moment, or may have only just begun.
    quick |= {key: 0 for key, task in left.items() if task.effect_id is not None}
    lanes = run.policy.parallel if checkout.has_lanes(run) else 1
    # No schedule beats the longest chain or evenly filled lanes, and none that leaves no lane idle
    # while a task is ready exceeds the second sum.
    least_s = max(_longest_chain(left, quick), sum(quick.values()) / lanes)
    most_s = sum(slow.values()) / lanes + (1 - 1 / lanes) * _longest_chain(left, slow)
    least, most = max(1, math.floor(least_s / 60)), math.ceil(most_s / 60)
    ends = (duration(minutes * 60).removesuffix(" 00s") for minutes in (least, most))
    span = "under a minute" if most <= 1 else " to ".join(ends)
    return f"{span} of work left, going by {sum(samples)} finished tasks"


def _usual_range(seconds: Sequence[float]) -> tuple[float, float]:
    lower, _, upper = quantiles(seconds, n=4, method="inclusive")
    # A few very long tasks pull the mean above the upper quartile, and they will come again.
    return lower, max(upper, fmean(seconds))


def _longest_chain(tasks: Mapping[str, TaskRun], seconds: Mapping[str, float]) -> float:
    needs = {key: [n for n in task.entry.needs if n in tasks] for key, task in tasks.items()}
    ends: dict[str, float] = {}
    for key in TopologicalSorter(needs).static_order():
        ends[key] = seconds[key] + max((ends[need] for need in needs[key]), default=0)
    return max(ends.values())
