"""Pauses a run that has spent its budget. Resuming it grants the same budget again."""

from planrun.engine.messages import events as ev
from planrun.engine.state.apply import Change
from planrun.engine.state.run import Run


def enforce(change: Change) -> None:
    run = change.run
    limit, spent, earlier = run.policy.budget, run.spent, run.budget_from
    reached = None
    if limit.usd and (spent.usd or 0) - (earlier.usd or 0) >= limit.usd:
        reached = f"${limit.usd:g}"
    elif limit.tokens and (spent.tokens or 0) - (earlier.tokens or 0) >= limit.tokens:
        reached = f"{limit.tokens} tokens"
    elif limit.seconds and _seconds_left(run, change.now) <= 0:
        reached = f"{limit.seconds:g} seconds"
    if reached:
        reason = f"The budget of {reached} is spent. Resume to grant it again."
        change.emit(ev.RunPaused(reason, over_budget=True))


def runs_out_at(run: Run) -> float | None:
    clocks = [begun.since for begun in run.effects.values() if begun.since is not None]
    if not run.policy.budget.seconds or not clocks:
        return None
    return max(clocks) + _seconds_left(run, max(clocks)) / len(clocks)


def _seconds_left(run: Run, now: float) -> float:
    ticking = sum(now - begun.since for begun in run.effects.values() if begun.since is not None)
    used = (run.spent.seconds or 0) - (run.budget_from.seconds or 0) + ticking
    return (run.policy.budget.seconds or 0) - used
