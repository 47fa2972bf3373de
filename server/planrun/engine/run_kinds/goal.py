"""A goal: turn after turn, until the worker says that it is done and the checks agree.

Each turn is a fix task whose checks are deferred. The plan's one task states the goal. It has no
worker, and runs the checks whenever a turn says `done`.
"""

from dataclasses import replace
from itertools import takewhile
from typing import Literal

from planrun.advice import Advice
from planrun.engine.messages import events as ev
from planrun.engine.messages.phases import Phase
from planrun.engine.messages.values import FixCause, TaskEntry
from planrun.engine.run_kinds.base import PromptKind, RunKind
from planrun.engine.state.apply import Change
from planrun.engine.state.run import TaskRun
from planrun.plan.model import TaskSpec

GOAL = "1"
"""The key of the task that states a goal."""
IDLE_TURNS = 3
"""The run pauses after this many turns in a row have changed nothing."""


class GoalKind(RunKind):
    uses_stated_checks = False
    fix_awaited = "the worker to say done"

    @property
    def goal(self) -> TaskRun:
        return self.run.tasks[GOAL]

    @property
    def turns(self) -> list[TaskRun]:
        return [task for task in self.run.tasks.values() if _is_turn(task)]

    def only_checks(self, task: TaskRun) -> bool:
        return task.key == GOAL

    def is_provisional(self, task: TaskRun) -> bool:
        return _is_turn(task)

    def prompt_kind(self, task: TaskRun) -> PromptKind:
        return "turn" if _is_turn(task) else "task"

    def why_not_skip(self, task: TaskRun) -> str | None:
        if task.key == GOAL or _is_turn(task):
            return f"A goal has nothing to go on to. {Advice.STEER_A_GOAL}"
        return super().why_not_skip(task)

    def rolled_back_with(self, task: TaskRun) -> set[str]:
        if task.key == GOAL:
            return set(self.run.tasks)
        return super().rolled_back_with(task) | ({GOAL} if task.is_fix_task else set())

    def spec_for(self, key: str, written: TaskSpec) -> TaskSpec:
        return replace(written, checkpoint=True) if key == GOAL else written

    def add_next_task(self, change: Change) -> bool:
        turns, added = self.turns, (task for task in self.run.tasks.values() if task.is_fix_task)
        if not self.run.wants(self.goal) or not all(task.settled for task in added):
            return False
        if turns and _says_done(turns[-1]):
            return False
        # What the checks or the review last found stands until they have looked again.
        self._add_turn(change, turns[-1].spec.text if turns else "", "turn")
        return True

    def limits_fixes(self, cause: FixCause) -> bool:
        return cause == "review"

    def add_fix_task(self, change: Change, cause: FixCause, text: str) -> None:
        self._add_turn(change, text, "review" if cause == "review" else "turn")

    def excuses_failing_checks(self) -> bool:
        """After a rollback only the revert is wanted, and the goal need not hold."""
        return not self.run.wants(self.goal)

    def _add_turn(self, change: Change, text: str, cause: Literal["turn", "review"]) -> None:
        turns = self.turns
        number, needs = len(turns) + 1, tuple(turn.key for turn in turns[-1:])
        spec = TaskSpec(f"turn-{number}", f"Turn {number}: {self.run.title}", text=text)
        change.emit(ev.TaskAdded(TaskEntry(f"+{spec.id}", spec, needs, mends=cause)))
        if reason := _why_pause(turns):
            change.emit(ev.RunPaused(f"{reason} {Advice.HELP_A_GOAL}"))


def _is_turn(task: TaskRun) -> bool:
    """A conflict and the user's comments are fixed as in any run, and checked at once."""
    return task.is_fix_task and task.entry.mends not in ("comments", "conflict")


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
