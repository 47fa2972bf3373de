"""The questions that a kind of run answers, with the answers for the run of a plan."""

from typing import Literal

from planrun.engine.messages import events as ev
from planrun.engine.messages.effects import Effect
from planrun.engine.messages.values import FixCause, TaskEntry, Writing
from planrun.engine.state import graph
from planrun.engine.state.apply import Change
from planrun.engine.state.run import Run, TaskRun
from planrun.plan.model import TaskSpec

PromptKind = Literal["task", "turn", "planning"]


class RunKind:
    """The run of a plan. Another kind overrides the answers in which it differs."""

    commits = True
    """Whether the run makes commits, and so has something to land."""
    writing: Writing | None = None
    """The plan that the run is to write."""
    uses_stated_checks = True
    """Whether the verification that the plan states is run at the finish."""
    fix_awaited = "a fix"
    """In words, what a task waits for while `waits_for_fixes` holds it back."""

    def __init__(self, run: Run) -> None:
        self.run = run

    # Questions about one task.

    def only_checks(self, task: TaskRun) -> bool:
        """Whether the task never has a worker, and only checks what the other tasks did."""
        return False

    def is_provisional(self, task: TaskRun) -> bool:
        """Whether its work is committed unchecked, whatever it reports, to be checked later."""
        return False

    def expects_a_check(self, task: TaskRun) -> bool:
        """Whether it deserves a warning if no check ran."""
        return task.spec.kind == "agent" or (task.spec.kind == "shell" and bool(task.done_by))

    def delivers_a_plan(self, task: TaskRun) -> bool:
        """Whether its result is the text of a plan, and not a change to the code."""
        return False

    def prompt_kind(self, task: TaskRun) -> PromptKind:
        return "task"

    def needs_worker(self, task: TaskRun) -> bool:
        """A checkpoint needs an agent only once its checks have failed, or it has comments."""
        if task.spec.kind == "manual" or self.only_checks(task):
            return False
        return not task.spec.checkpoint or bool(task.failure or self.run.comments_for(task))

    def waits_for_fixes(self, task: TaskRun) -> bool:
        """Whether it judges other tasks' work, and so may not start while a fix task is open."""
        return task.role == "reviewer" or self.only_checks(task)

    def why_not_skip(self, task: TaskRun) -> str | None:
        """None if a person may skip it."""
        if task.entry.conflict:
            return (
                "The run cannot land with this conflict. Open it and submit it, or cancel the run."
            )
        if task.is_fix_task and task.entry.mends != "comments":
            return (
                "What the review or the final checks found cannot be skipped. "
                "Mend it on your branch and retry, or cancel the run."
            )
        return None

    def rolled_back_with(self, task: TaskRun) -> set[str]:
        """The keys of the tasks that its rollback takes back, its own among them."""
        return graph.with_dependants(self.run, [task.key])

    def spec_for(self, key: str, written: TaskSpec) -> TaskSpec:
        """How the run reads a task of its plan file."""
        return written

    # Tasks that the run adds.

    def add_next_task(self, change: Change) -> bool:
        """Adds a task if the run needs one to go on, and says whether it did."""
        return False

    def limits_fixes(self, cause: FixCause) -> bool:
        """Whether fix tasks with this cause stop when the rounds are used up."""
        return True

    def add_fix_task(self, change: Change, cause: FixCause, text: str) -> None:
        title = "Mend what the review found" if cause == "review" else "Make the final checks pass"
        spec = TaskSpec(self.next_fix_id, title, text=text)
        change.emit(ev.TaskAdded(TaskEntry(f"+{spec.id}", spec, mends=cause)))

    @property
    def next_fix_id(self) -> str:
        return f"fix-{1 + sum(task.is_fix_task for task in self.run.tasks.values())}"

    # The end of the run.

    def excuses_failing_checks(self) -> bool:
        """Whether the run may now complete though its final checks fail."""
        return False

    def written_plan(self) -> str | None:
        """The path of the plan that the run has put on disk."""
        return None

    def last_effect(self) -> Effect | None:
        """What is still to be done after the landing."""
        return None
