"""A partly built task, and the reuse of tasks from the previous parse."""

from dataclasses import dataclass
from typing import NamedTuple

from planrun.plan.attributes.depends_on import Reference, References
from planrun.plan.attributes.syntax import AttributeValues
from planrun.plan.dialects.outline import TaskOutline
from planrun.plan.markdown.document import Document
from planrun.plan.markdown.incremental import UnchangedLines
from planrun.plan.model import Kind, Slot, Task

# Whether an attribute needs blank lines around it depends on the first lines below the title.
_LINES_LOOKED_AHEAD = 4


@dataclass(slots=True)
class TaskDraft:
    """A task whose attributes and dependencies are read, but whose spec is not yet built."""

    id: str
    outline: TaskOutline
    attributes: AttributeValues
    depends_on: tuple[str, ...]
    group: str | None
    kind: Kind
    ends_stage: bool = False

    def context(self) -> tuple[object, ...]:
        """Everything that the task's spec takes from outside the task's own lines."""
        task = self.outline
        said = (task.test_first, task.checkpoint, task.optional, task.files, task.stage is None)
        return (self.id, self.depends_on, self.group, self.ends_stage, said)


@dataclass(slots=True)
class ReusedTask:
    """A task from the previous parse whose lines are unchanged, but moved down by `shift`."""

    draft: TaskDraft
    task: Task
    shift: int

    def attributes(self) -> AttributeValues:
        found, by = self.draft.attributes, self.shift
        if not by:
            return found
        values = found.values
        if written := values.get("dependsOn"):
            values = {**values, "dependsOn": [_moved(each, by) for each in written]}
        return AttributeValues(
            values,
            {name: span.moved(by) for name, span in found.spans.items()},
            {name: [line + by for line in lines] for name, lines in found.lines.items()},
            found.first and (found.first[0] + by, found.first[1]),
            found.marks_a_plan,
        )

    def task_for(self, document: Document, draft: TaskDraft) -> Task | None:
        """The task at its new lines. None if the edit changed its id, order or other context."""
        task, by = self.task, self.shift
        if draft.context() != self.draft.context():
            return None
        if not by:
            return task
        return Task(
            task.spec,
            task.span.moved(by),
            task.end_line + by,
            tuple(document.boxes_in(draft.outline.line, draft.outline.end_line)),
            task.skip,
            draft.attributes.spans,
            Slot(task.slot.after_line + by, task.slot.prefix, task.slot.padded),
            tuple([line + by for line in task.skip_lines]),
        )


class PreviousParse(NamedTuple):
    """The tasks from before an edit, by their first line."""

    document: Document
    kept: UnchangedLines
    by_line: dict[int, tuple[TaskDraft, Task]]

    def reusable(self, document: Document, task: TaskOutline) -> ReusedTask | None:
        first, stop = task.line, task.end_line + _LINES_LOOKED_AHEAD + 1
        shift = self.kept.shift_of(first, stop - 1)
        if shift is None or task.entry or first - shift not in self.by_line:
            return None
        draft, read = self.by_line[first - shift]
        # Diagnostics are rare, so they are found again instead of being moved.
        if draft.attributes.diagnostics or draft.attributes.misplaced:
            return None
        # The lines are compared as well, since execution notes can hide some from afar.
        same_lines = document.lines[first:stop] == self.document.lines[first - shift : stop - shift]
        same_shape = _shape(task) == _shape(draft.outline)
        return ReusedTask(draft, read, shift) if same_lines and same_shape else None


def _shape(task: TaskOutline) -> tuple[object, ...]:
    extent = (task.title_end - task.line, task.end_line - task.line)
    return (task.title, extent, task.item and task.item.column, task.entry)


def _moved(written: References, by: int) -> References:
    items = [Reference(item.text, item.span.moved(by), item.through) for item in written.items]
    return References(tuple(items), written.loose)
