"""Tells of tasks that have no box for a run to tick."""

from collections.abc import Iterator, Sequence

from planrun.plan.attributes.insertion import insertion
from planrun.plan.attributes.syntax import read_labelled
from planrun.plan.dialects.outline import TaskOutline
from planrun.plan.markdown.document import Document
from planrun.plan.model import LITERAL, Diagnostic, Edit, Fix, Slot, Task, TaskSpec

CODE = "no-steps"


def new_box(document: Document, outline: TaskOutline, spec: TaskSpec) -> Edit | None:
    """For a task that has none."""
    if outline.entry:
        return outline.entry.new_box
    if item := outline.item:
        return Edit(document.span(item.line, item.column, item.column), "[ ] ")
    last, below = outline.end_line, ""
    if spec.steps or outline.criteria or (document.closer and last + 1 >= len(document.lines)):
        # At its end, the box would be among a person's boxes or criteria, or in an open fence.
        last, below = _end_of_head(document, outline), document.line_end
    return insertion(document, Slot(last), f"{document.line_end}- [ ] {spec.title}{below}")


def _end_of_head(document: Document, outline: TaskOutline) -> int:
    lines = range(outline.title_end + 1, outline.end_line + 1)
    body = (at for at in lines if document.lines[at].strip() and not _is_attribute(document, at))
    return document.last_filled(outline.title_end, next(body, outline.end_line + 1) - 1)


def _is_attribute(document: Document, line: int) -> bool:
    label = read_labelled(document, line)
    return bool(label and label.name and label.value)


def no_boxes(outlines: Sequence[TaskOutline], tasks: Sequence[Task]) -> Iterator[Diagnostic]:
    """A warning where the task's dialect has boxes, and one hint for all the others."""
    hinted = False
    for outline, task in zip(outlines, tasks, strict=True):
        if task.slot.in_yaml and not task.boxes:
            message = "This todo cannot show when it is done. Give it `status: pending`."
            fixes = (Fix("Add `status: pending`", (task.new_box,)),) if task.new_box else ()
            yield Diagnostic(task.span, "warning", CODE, message, fixes)
        # A numbered step needs no box, but an item with a parallel mark has lost its own.
        elif task.new_box is None or (outline.item and not outline.parallel_mark):
            continue
        elif not task.boxes and (outline.item or task.spec.reading in ("tasks", LITERAL)):
            message = "This task has no box, so the file cannot show when it is done. Add one."
            yield Diagnostic(
                task.span, "warning", CODE, message, (Fix("Add a box", (task.new_box,)),)
            )
        elif not hinted:
            hinted = True
            message = (
                "A task with no box is known to be done from its commit. "
                "Add boxes to see that in the file as well."
            )
            yield Diagnostic(task.span, "info", CODE, message)
