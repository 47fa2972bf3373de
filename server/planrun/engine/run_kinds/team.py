"""A team writes or revises a plan: a product manager's brief, then a tech lead's draft."""

from planrun.engine.messages.effects import Effect, HandOff
from planrun.engine.messages.values import Writing
from planrun.engine.run_kinds.base import PromptKind, RunKind
from planrun.engine.state.run import Run, TaskRun


class TeamKind(RunKind):
    commits = False
    uses_stated_checks = False
    writing: Writing

    def __init__(self, run: Run, writing: Writing) -> None:
        super().__init__(run)
        self.writing = writing

    def expects_a_check(self, task: TaskRun) -> bool:
        return super().expects_a_check(task) and task.spec.role != "pm"

    def delivers_a_plan(self, task: TaskRun) -> bool:
        return task.spec.role == "techlead"

    def prompt_kind(self, task: TaskRun) -> PromptKind:
        return "planning" if task.role in ("pm", "techlead") else "task"

    def written_plan(self) -> str | None:
        written = any(t.verdict and self.delivers_a_plan(t) for t in self.run.tasks.values())
        return self.writing.path if written else None

    def last_effect(self) -> Effect | None:
        owed = self.writing.then_run and self.written_plan() and not self.run.hand_off_tried
        return HandOff() if owed else None
