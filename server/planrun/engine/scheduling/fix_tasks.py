"""Gives what a review or the checks found to a developer, word for word."""

from typing import Literal

from planrun.engine.messages import events as ev
from planrun.engine.messages.values import Hold, TaskEntry
from planrun.engine.run_kinds import goal
from planrun.engine.state.apply import Change
from planrun.engine.state.run import Run
from planrun.plan.model import TaskSpec

MAX_FIX_ROUNDS = 3


def can_fix(run: Run) -> bool:
    return run.policy.has_developer and run.fix_rounds < MAX_FIX_ROUNDS


def is_fixing(run: Run) -> bool:
    return any(task.entry.mends and not task.settled for task in run.tasks.values())


def hand_on(change: Change, kind: Literal["review", "checks"], reason: str, detail: str) -> None:
    """Once the rounds are used up, it goes to the user."""
    run, text = change.run, f"{reason}\n\n{detail}"
    if run.origin.goal and kind == "checks":
        goal.add_turn(change, text)
    elif not can_fix(run):
        change.emit(ev.RunHeld(Hold(kind, reason, detail)))
    elif run.origin.goal:
        goal.add_turn(change, text, "review")
    else:
        number = 1 + sum(1 for task in run.tasks.values() if task.entry.mends)
        title = "Mend what the review found" if kind == "review" else "Make the final checks pass"
        spec = TaskSpec(f"fix-{number}", title, text=text)
        change.emit(ev.TaskAdded(TaskEntry(f"+{spec.id}", spec, mends=kind)))
