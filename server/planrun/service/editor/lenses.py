"""What stands above a plan's title, its groups and its tasks."""

from collections.abc import Iterator
from typing import NamedTuple

from planrun.plan.model import Plan
from planrun.service.editor.plan_view import PlanView
from planrun.service.plans.reading import read_as_words
from planrun.service.text import LENS_WIDTH, one_line
from planrun.service.view_types import Action


class LensRow(NamedTuple):
    line: int
    items: tuple[Action | str, ...]
    detail: str = ""
    """For a client that shows no inlay hints."""
    detail_first: bool = False

    @property
    def with_detail(self) -> tuple[Action | str, ...]:
        """As a rule the detail comes last, since it changes often and would move the buttons."""
        at = 1 if self.detail_first else len(self.items)
        return (*self.items[:at], self.detail, *self.items[at:]) if self.detail else self.items


def lens_rows(plan: Plan, view: PlanView) -> Iterator[LensRow]:
    if view.note:
        yield LensRow(plan.title_line, (view.note, *view.actions))
        return
    run = view.run
    progress = [Action("log", f"{run.accepted}/{run.total} · {run.label}")] if run else []
    reading = [words] if (words := read_as_words(plan)) else []
    yield LensRow(plan.title_line, (*progress, *view.actions, *reading, *view.reading_actions))
    for group, action in view.groups:
        yield LensRow(group.span.line, (action,))
    for task, shown in view.tasks:
        words = f"{shown.kind} · {one_line(shown.claim, 90)}"
        state = Action("log", words, shown.id) if shown.attempts else words
        adds = shown.state != "waiting" and shown.claim == shown.label
        detail = one_line(shown.question or shown.detail, LENS_WIDTH) if adds else ""
        # A lens does not wrap, and an answer must not be in sight while what it answers is not.
        asks = shown.held_by == "permission" or shown.question is not None
        yield LensRow(task.span.line, (state, *shown.actions), detail, detail_first=asks)
