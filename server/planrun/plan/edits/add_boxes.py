"""The quick fix that gives a box to every task that has none."""

from collections.abc import Container

from planrun.plan.edits.add_setting import set_reading
from planrun.plan.model import Edit, Fix, Plan

# With boxes under them, these would be read as the groups of a checklist.
_DISPLACED_BY_BOXES = ("series", "numbered", "headings", "bold", "list", "whole")


def add_boxes_fix(plan: Plan, done: Container[str]) -> Fix:
    """The boxes of the tasks in `done` are ticked."""
    edits = [
        _ticked(task.new_box) if task.id in done else task.new_box
        for task in plan.tasks
        if task.new_box
    ]
    title = "Give the task a box" if len(edits) == 1 else f"Give all {len(edits)} tasks a box"
    if plan.reading in _DISPLACED_BY_BOXES and not plan.names_its_reading:
        edits.insert(0, set_reading(plan, plan.reading))
    return Fix(title, tuple(edits))


def _ticked(box: Edit) -> Edit:
    open_mark, tick = ("[ ]", "[x]") if "[ ]" in box.text else ("pending", "completed")
    return box._replace(text=box.text.replace(open_mark, tick, 1))
