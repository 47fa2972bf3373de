"""Sets up the lanes that a run will need while its first checks run."""

from collections import Counter

from planrun.engine.messages import effects as fx
from planrun.engine.messages.phases import Stage
from planrun.engine.rules import checkout
from planrun.engine.state import graph
from planrun.engine.state.apply import Change
from planrun.engine.state.run import Run


def begin(change: Change) -> None:
    """The first lane is set up, so the package caches are as warm as they will get."""
    run = change.run
    is_going = run.paused is None and not run.cancelled and len(run.effects) == 1
    if run.stage is Stage.BASELINE and is_going and not run.checks_take_turns:
        lanes = min(run.policy.parallel, _most_side_by_side(run))
        for _ in range(lanes - 1):
            change.begin(fx.PrepareLane(run.head, lanes))


def are_wanted(run: Run) -> bool:
    """A question, or the end of the run, does not wait for an install."""
    if run.stage is Stage.WORK:
        return bool(run.to_do) and run.hold is None
    return any(isinstance(begun.effect, fx.CheckHead) for begun in run.effects.values())


def room(run: Run) -> int:
    """How many effects may be under way. A task waits for a lane that is half set up."""
    effects = (begun.effect for begun in run.effects.values())
    return min((run.policy.parallel, *(e.lanes for e in effects if isinstance(e, fx.PrepareLane))))


def _most_side_by_side(run: Run) -> int:
    """An estimate: the tasks that are equally far from the end cannot depend on each other."""
    if any(checkout.runs_alone(run, task) for task in graph.unhindered(run)):
        return 1
    chains = graph.chain_lengths(run)
    in_lanes = [t for t in run.to_do if t.spec.kind != "manual" and not run.in_checkout(t)]
    at_once = sum(task.spec.kind != "manual" for task in graph.unhindered(run))
    return max((at_once, *Counter(chains[task.key] for task in in_lanes).values()))
