"""Warns where a reading may pass over work."""

from bisect import bisect_right
from collections.abc import Container, Iterator, Sequence

from planrun.plan.dialects.common.section_names import (
    content_at,
    is_not_for_now,
    opens_with_an_order,
    sections_around,
)
from planrun.plan.markdown.document import Document
from planrun.plan.model import Diagnostic, Task

# These say themselves what their tasks are, so all else is meant as background.
_MARKED = ("tasks", "boxes", "todos", "xml", "stories", "subtasks", "whole")


def orders_outside_tasks(
    document: Document, tasks: Sequence[Task], task_lines: Container[int]
) -> Iterator[Diagnostic]:
    if document.literal or not tasks or tasks[0].spec.reading in _MARKED:
        return
    starts = [task.span.line for task in tasks]
    for heading in document.headings:
        # What comes before the tasks sums them up.
        if heading.line < starts[0] or heading.line in task_lines:
            continue
        holds_tasks = bisect_right(starts, heading.line) < bisect_right(starts, heading.section_end)
        is_aside = any(is_not_for_now(h.text) for h in sections_around(document, heading.line))
        may_be_work = (
            content_at(document, heading.line) in ("work", "other") or "Testing" in heading.text
        )
        if may_be_work and opens_with_an_order(document, heading) and not (holds_tasks or is_aside):
            message = (
                "This section is in no task, so workers get it only as background. "
                "If it is work, head it as the tasks are."
            )
            yield Diagnostic(document.span(heading.line), "warning", "not-a-task", message)


def done_over_open_boxes(tasks: Sequence[Task]) -> Iterator[Diagnostic]:
    for task in tasks:
        if len(task.boxes) < 2 or not (task.boxes[0].is_status and task.boxes[0].ticked):
            continue
        pairs = zip(task.boxes, task.spec.steps, strict=True)
        if any(not (box.ticked or step.manual) for box, step in pairs):
            message = "This says done, so the task's open boxes are not run. If not, change it."
            yield Diagnostic(task.boxes[0].span, "warning", "open-under-done", message)
