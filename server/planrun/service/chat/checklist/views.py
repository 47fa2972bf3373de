"""What a chat agent is told of its checklist."""

from collections.abc import Sequence
from dataclasses import dataclass

from planrun.service.text import MAX_TEXT, one_line
from planrun.store.chat.checklist.model import Checklist, StepState

NO_PLAN = "This conversation has no plan. Write one with `update_plan`."
_BOXES: dict[StepState, str] = {
    "pending": "[ ]",
    "in_progress": "[-]",
    "completed": "[x]",
    "skipped": "(skipped by the user)",
}


@dataclass(frozen=True, slots=True)
class StepView:
    number: int
    text: str
    state: StepState


@dataclass(frozen=True, slots=True)
class ChecklistView:
    """The plan of one conversation. `note` says where the work stands, and what to do next."""

    exists: bool
    title: str
    steps: tuple[StepView, ...]
    completed: int
    in_progress: int
    pending: int
    skipped: int
    path: str | None
    note: str

    def __str__(self) -> str:
        if not self.exists:
            return self.note
        title = f"{self.title} ({self.path})" if self.path else self.title
        steps = (f"{step.number}. {_BOXES[step.state]} {step.text}" for step in self.steps)
        done = f"{self.completed} completed, {self.in_progress} in progress"
        return "\n".join([title, *steps, f"{done}, {self.pending} pending.", self.note])


def checklist_view(checklist: Checklist | None, path: str | None, said: list[str]) -> ChecklistView:
    steps = tuple(
        StepView(number, one_line(text, MAX_TEXT), state)
        for number, (text, state) in enumerate(checklist.steps if checklist else (), 1)
    )
    states = [step.state for step in steps]
    return ChecklistView(
        exists=checklist is not None,
        title=one_line(checklist.title, MAX_TEXT) if checklist else "",
        steps=steps,
        completed=states.count("completed"),
        in_progress=states.count("in_progress"),
        pending=states.count("pending"),
        skipped=states.count("skipped"),
        path=path if checklist else None,
        note=" ".join([*said, _progress(steps) if checklist else NO_PLAN]),
    )


def _progress(steps: Sequence[StepView]) -> str:
    for state, words in (("in_progress", "You left off in"), ("pending", "Next is")):
        if step := next((step for step in steps if step.state == state), None):
            return f"{words} step {step.number}: {one_line(step.text)}"
    if any(step.state == "skipped" for step in steps):
        return "Every step is completed, or skipped by the user."
    return "Every step is completed." if steps else "It has no steps. Give some with `update_plan`."
