"""Adds a fix task, which gives a developer what a review or the checks found, word for word."""

from planrun.advice import Advice
from planrun.engine.messages import events as ev
from planrun.engine.messages.values import Block, FixCause, Hold, TaskEntry
from planrun.engine.run_kinds import kind_of
from planrun.engine.state import graph
from planrun.engine.state.apply import Change
from planrun.engine.state.run import Run

MAX_FIX_ROUNDS = 3


def can_fix(run: Run) -> bool:
    return run.policy.has_developer and run.fix_rounds < MAX_FIX_ROUNDS


def is_fixing(run: Run) -> bool:
    """A fix that waits for another task does not count, or the two could wait for each other."""
    fixes = (task for task in run.tasks.values() if task.is_fix_task and not task.settled)
    return any(not t.entry.needs or graph.cleared(run).issuperset(t.entry.needs) for t in fixes)


def add(change: Change, cause: FixCause, reason: str, detail: str) -> None:
    """With no developer or no round left, the run is held for the user instead."""
    kind = kind_of(change.run)
    if kind.limits_fixes(cause) and not can_fix(change.run):
        change.emit(ev.RunHeld(Hold(cause, reason, detail)))
    else:
        kind.add_fix_task(change, cause, f"{reason}\n\n{detail}")


def add_entry(change: Change, entry: TaskEntry, about: str) -> None:
    """Adds a fix task that is the user's own to do, if the run has no developer."""
    change.emit(ev.TaskAdded(entry))
    if not change.run.policy.has_developer:
        reason = f"{about} No agent is set up for that. {Advice.DO_IT_BY_HAND}"
        change.emit(ev.TaskBlocked(entry.key, Block("no-developer", reason)))
