"""A goal: turn after turn, until the worker says that it is done and the checks agree.

Each turn is a task that the run makes, and whose checks are deferred. The plan's own task states
the goal. It has no worker, and is tried whenever a turn says `done`.
"""

from itertools import takewhile
from typing import Literal

from planrun.engine.messages import events as ev
from planrun.engine.messages.phases import Phase
from planrun.engine.messages.values import GOAL, TaskEntry
from planrun.engine.state.apply import Change
from planrun.engine.state.run import Run, TaskRun
from planrun.plan.model import TaskSpec

IDLE_TURNS = 3


def wants_a_turn(run: Run) -> bool:
    turns = _turns(run)
    if not run.wants(run.tasks[GOAL]):
        return False
    return not turns or (all(turn.settled for turn in turns) and not _says_done(turns[-1]))


def go_on(change: Change) -> None:
    """What the checks or the review last found stands until they have looked again."""
    turns = _turns(change.run)
    add_turn(change, turns[-1].spec.text if turns else "")


def add_turn(change: Change, told: str, mends: Literal["turn", "review"] = "turn") -> None:
    turns = _turns(change.run)
    name = f"turn-{len(turns) + 1}"
    spec = TaskSpec(name, f"Turn {len(turns) + 1}: {change.run.title}", text=told)
    change.emit(
        ev.TaskAdded(
            TaskEntry(f"+{name}", spec, tuple(turn.key for turn in turns[-1:]), mends=mends)
        )
    )
    if reason := _why_pause(turns):
        change.emit(ev.RunPaused(f"{reason} Help it with `say` if you like, then resume."))


def _turns(run: Run) -> list[TaskRun]:
    return [task for task in run.tasks.values() if run.is_turn(task)]


def _says_done(turn: TaskRun) -> bool:
    return turn.phase is Phase.DONE and turn.report is not None and turn.report.says_done


def _why_pause(turns: list[TaskRun]) -> str | None:
    report = turns[-1].report if turns else None
    if report and report.status == "blocked":
        said = " ".join(filter(None, (report.summary, report.evidence)))
        return f"The worker is blocked: {said.rstrip('.') or 'it gave no reason'}."
    idle = list(takewhile(lambda turn: turn.candidate and not turn.candidate.digest, turns[::-1]))
    if idle and len(idle) % IDLE_TURNS == 0:
        said = f" It last said: {report.summary.rstrip('.')}." if report and report.summary else ""
        return f"{len(idle)} turns running changed nothing.{said}"
    return None
