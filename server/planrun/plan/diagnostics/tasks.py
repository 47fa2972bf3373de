"""Diagnostics about one task as a whole."""

from collections.abc import Iterator, Sequence

from planrun.plan.attributes.syntax import LabelledLine
from planrun.plan.diagnostics.attribute_position import insertion
from planrun.plan.diagnostics.git_commands import needs_checkout
from planrun.plan.dialects.outline import TaskOutline
from planrun.plan.markdown.document import Document
from planrun.plan.model import Diagnostic, Edit, Fix, Slot, Task


def check_task(
    document: Document, outline: TaskOutline, task: Task, misplaced: Sequence[LabelledLine]
) -> Iterator[Diagnostic]:
    for label in misplaced:
        yield _misplaced(document, task, label)
    # A numbered step needs no box, but an item with a parallel mark in place of one has lost it.
    if not task.boxes and (outline.item is None or outline.parallel_mark):
        yield _no_steps(document, outline, task)
    shell = task.spec.shell
    if shell and task.spec.role == "human":
        message = "A task with `role: human` is done by a person. Remove `shell:` or `role:`."
        yield Diagnostic(task.attribute_spans["shell"], "error", "bad-attribute", message)
    elif shell and not task.spec.in_checkout and (effect := needs_checkout(shell)):
        yield _needs_checkout(document, task, effect)


def _misplaced(document: Document, task: Task, label: LabelledLine) -> Diagnostic:
    message = f"`{label.name}:` has no effect here. Move it to the head of the task."
    moved = insertion(document, task.slot, f"{label.name}: {label.value}")
    fix = Fix("Move to the head of the task", (moved, Edit(document.whole_line(label.line), "")))
    fixes = (fix,) if label.value else ()
    return Diagnostic(label.key_span, "warning", "misplaced-attribute", message, fixes)


def _no_steps(document: Document, outline: TaskOutline, task: Task) -> Diagnostic:
    if outline.entry:
        message = "This todo cannot show when it is done. Give it `status: pending`."
        fix = Fix("Add `status: pending`", (insertion(document, task.slot, "status: pending"),))
        fixes = (fix,) if outline.entry.lacks_status else ()
        return Diagnostic(task.span, "warning", "no-steps", message, fixes)
    if item := outline.item:
        box = Edit(document.span(item.line, item.column, item.column), "[ ] ")
    else:
        step = f"{document.line_end}- [ ] {task.spec.title}"
        box = insertion(document, Slot(task.end_line), step)
    message = "This task has no box, so the plan cannot show when it is done. Add a `- [ ]`."
    return Diagnostic(task.span, "warning", "no-steps", message, (Fix("Add a box", (box,)),))


def _needs_checkout(document: Document, task: Task, effect: str) -> Diagnostic:
    message = (
        f"This task {effect}, but it would run in a separate worktree, before the work has "
        "reached your branch. Add `where: checkout` to run it in your checkout."
    )
    edit = insertion(document, task.slot, "where: checkout")
    if written := task.attribute_spans.get("where"):
        edit = Edit(written, "checkout")
    fixes = () if task.slot.in_yaml else (Fix("Add `where: checkout`", (edit,)),)
    return Diagnostic(task.attribute_spans["shell"], "error", "needs-checkout", message, fixes)
