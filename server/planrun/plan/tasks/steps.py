"""A task's boxes, and the step that each stands for."""

from collections.abc import Sequence

from planrun.plan.dialects.common.cancelled import is_cancelled
from planrun.plan.dialects.common.captions import items_under
from planrun.plan.dialects.common.manual_work import is_manual, is_manual_caption
from planrun.plan.dialects.outline import TaskOutline
from planrun.plan.markdown.document import Document
from planrun.plan.model import Box, Kind, Step


def boxes_of(document: Document, task: TaskOutline) -> tuple[Box, ...]:
    if task.entry:
        return (task.entry.box,) if task.entry.box else ()
    boxes = [
        item.box
        for item in document.items_in(task.line, task.end_line)
        if item.box and item.line not in task.criteria
        if document.literal or item is task.item or not is_cancelled(document, item)
    ]
    return (task.status, *boxes) if task.status else tuple(boxes)


def steps_of(
    document: Document, task: TaskOutline, boxes: Sequence[Box], kind: Kind | None
) -> tuple[Step, ...]:
    """`kind` is None if the plan gives the task a role. Then no step is left to anybody else."""
    captioned = set[int]()
    if kind and boxes and not document.literal:
        captioned = items_under(document, is_manual_caption, task.title_end + 1, task.end_line)
    steps = []
    for box in boxes:
        if task.entry or box is task.status or (task.item and box is task.item.box):
            sums_up = len(boxes) > 1 and (box is task.status or task.own_box_sums_up)
            steps.append(Step(task.title, kind == "manual", sums_up))
        else:
            by_words = box.span.line in captioned or is_manual(box.text, document.literal)
            steps.append(Step(box.text, kind == "manual" or (kind is not None and by_words)))
    return tuple(steps)
