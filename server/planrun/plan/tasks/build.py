"""Builds each `Task` from its outline, attributes and dependencies."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from planrun.plan.attributes.depends_on import Reference, References
from planrun.plan.attributes.syntax import AttributeValues
from planrun.plan.attributes.table import ATTRIBUTES
from planrun.plan.diagnostics.attribute_position import find_slot, with_padding
from planrun.plan.diagnostics.file_overlap import shared_files
from planrun.plan.diagnostics.no_boxes import new_box, no_boxes
from planrun.plan.diagnostics.tasks import check_task
from planrun.plan.dialects.common.cancelled import reason_of
from planrun.plan.dialects.common.manual_work import (
    is_blocking_checkpoint,
    is_manual,
    is_manual_group,
)
from planrun.plan.dialects.outline import GroupOutline, Outline, TaskOutline
from planrun.plan.markdown.document import Document
from planrun.plan.markdown.incremental import UnchangedLines
from planrun.plan.model import Box, Diagnostic, Edit, Group, Kind, Risk, Role, Slot, Task, TaskSpec
from planrun.plan.prose.commit_messages import commit_message_of
from planrun.plan.prose.git_steps import only_pushes, with_git_steps
from planrun.plan.prose.outside_effects import outside_effect_of
from planrun.plan.tasks.boxless import is_boxless
from planrun.plan.tasks.dependencies import DependencyGraph
from planrun.plan.tasks.fingerprint import fingerprint, task_text
from planrun.plan.tasks.ids import Ids
from planrun.plan.tasks.read_attributes import read_attributes
from planrun.plan.tasks.steps import boxes_of, steps_of
from planrun.plan.verification.of_task import offered_checks, stated_checks

_HIGHEST_FIRST: tuple[Risk, ...] = ("high", "med", "low")
# Bounded, since a journal stores the group's title once for every task.
_MAX_GROUP_TITLE = 200


@dataclass(slots=True)
class TaskDraft:
    """A task whose attributes and dependencies are read, but whose spec is not yet built."""

    id: str
    outline: TaskOutline
    attributes: AttributeValues
    depends_on: tuple[str, ...]
    group: str | None
    kind: Kind
    role: Role | None
    """None unless the plan says whose task it is."""
    reading: str
    ends_stage: bool = False

    def context(self) -> tuple[object, ...]:
        """Everything that the task's spec takes from outside the task's own lines."""
        task = self.outline
        said = (task.test_first, task.checkpoint, task.optional, task.files, task.stage is None)
        read = (self.kind, self.role, self.reading, task.inferred, task.own_box_sums_up)
        return (self.id, self.depends_on, self.group, self.ends_stage, said, read)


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
            boxes_of(document, draft.outline),
            task.skip,
            draft.attributes.spans,
            Slot(task.slot.after_line + by, task.slot.prefix, task.slot.padded),
            tuple([line + by for line in task.skip_lines]),
            new_box=task.new_box and Edit(task.new_box.span.moved(by), task.new_box.text),
        )


class PreviousParse(NamedTuple):
    """The tasks from before an edit, by their first line."""

    document: Document
    kept: UnchangedLines
    by_line: dict[int, tuple[TaskDraft, Task]]

    def reusable(self, document: Document, task: TaskOutline) -> ReusedTask | None:
        first, stop = task.line, task.end_line + _LINES_LOOKED_AHEAD + 1
        shift = self.kept.shift_of(first, stop - 1)
        if shift is None or _has_own_marks(task) or first - shift not in self.by_line:
            return None
        draft, read = self.by_line[first - shift]
        # Diagnostics are rare, so they are found again instead of being moved.
        if draft.attributes.diagnostics or draft.attributes.misplaced:
            return None
        # The lines are compared as well, since execution notes can hide some from afar.
        same_lines = document.lines[first:stop] == self.document.lines[first - shift : stop - shift]
        same_shape = _shape(task) == _shape(draft.outline)
        return ReusedTask(draft, read, shift) if same_lines and same_shape else None


def _has_own_marks(task: TaskOutline) -> bool:
    return bool(task.entry or task.status or task.cancelled or task.criteria)


def _shape(task: TaskOutline) -> tuple[object, ...]:
    extent = (task.title_end - task.line, task.end_line - task.line)
    column = task.item and task.item.column
    return (task.title, extent, column, task.inferred, _has_own_marks(task))


def _moved(written: References, by: int) -> References:
    items = [Reference(item.text, item.span.moved(by), item.through) for item in written.items]
    return References(tuple(items), written.loose)


class BuiltTasks(NamedTuple):
    tasks: tuple[Task, ...]
    groups: tuple[Group, ...]
    diagnostics: list[Diagnostic]
    drafts: list[TaskDraft]


def build_tasks(
    document: Document, outline: Outline, ids: Ids, earlier: PreviousParse | None
) -> BuiltTasks:
    graph = DependencyGraph(outline.tasks, ids)
    # Groups come outermost first, so the innermost one stays.
    titles = {index: group.title for group in outline.groups for index in group.members}
    drafts = []
    reusable = [earlier.reusable(document, task) if earlier else None for task in outline.tasks]
    values = [_attributes(document, *each) for each in zip(outline.tasks, reusable, strict=True)]
    if outline.orderings:
        graph.follow(outline.orderings, [attributes.every("dependsOn") for attributes in values])
    for index, (task, attributes) in enumerate(zip(outline.tasks, values, strict=True)):
        depends_on = graph.resolve(index, attributes.every("dependsOn"))
        group = task.parent or titles.get(index)
        role = _role(document, task, attributes)
        who = (_kind(document, task, attributes, role, group), role)
        name = ids.tasks[index]
        drafts.append(TaskDraft(name, task, attributes, depends_on, group, *who, outline.reading))
    graph.check_cycles()
    _end_stages([drafts[index] for index in graph.order])

    tasks = tuple(
        (reused and reused.task_for(document, draft)) or _task(document, draft)
        for draft, reused in zip(drafts, reusable, strict=True)
    )
    diagnostics = [*ids.duplicates(), *graph.diagnostics]
    for draft, read in zip(drafts, tasks, strict=True):
        diagnostics += draft.attributes.diagnostics
        diagnostics += check_task(document, draft.outline, read, draft.attributes.misplaced)
        diagnostics += () if document.literal else offered_checks(document, draft.outline, read)
    diagnostics += no_boxes(outline.tasks, tasks)
    diagnostics += shared_files(document, outline.tasks, tasks)
    groups = tuple(_group(document, ids, index, each) for index, each in enumerate(outline.groups))
    return BuiltTasks(tasks, groups, diagnostics, drafts)


def _attributes(
    document: Document, task: TaskOutline, reused: ReusedTask | None
) -> AttributeValues:
    if reused:
        return reused.attributes()
    return task.entry.attributes if task.entry else read_attributes(document, task)


def _group(document: Document, ids: Ids, index: int, group: GroupOutline) -> Group:
    name, span = ids.groups[index], document.span(group.line)
    members = tuple(ids.tasks[at] for at in group.members)
    return Group(name, group.title, span, group.end_line, members, group.box, group.word)


def _end_stages(in_order: Sequence[TaskDraft]) -> None:
    last: dict[Hashable, TaskDraft] = {
        draft.outline.stage: draft
        for draft in in_order
        if draft.kind != "manual" and not draft.outline.optional
    }
    for draft in last.values():
        draft.ends_stage = True


def _task(document: Document, draft: TaskDraft) -> Task:
    outline, attributes, entry = draft.outline, draft.attributes, draft.outline.entry
    boxes, written = boxes_of(document, outline), attributes.lines.get("skip", [])
    skip_lines = () if entry else with_padding(document, outline, written)
    spec = _spec(document, draft, boxes, skip_lines)
    return Task(
        spec,
        document.span(outline.line),
        outline.end_line,
        boxes,
        skip=attributes.one("skip")
        or (reason_of(document, outline.cancelled) if outline.cancelled else None),
        attribute_spans=attributes.spans,
        slot=entry.slot if entry else find_slot(document, outline, attributes.first),
        skip_lines=skip_lines,
        unskip=(*outline.cancelled, *(entry.unskip if entry else ())),
        new_box=new_box(document, outline, spec) if is_boxless(spec) else None,
    )


def _spec(
    document: Document, draft: TaskDraft, boxes: Sequence[Box], skip_lines: Sequence[int]
) -> TaskSpec:
    outline, attributes = draft.outline, draft.attributes
    risk = next((risk for risk in _HIGHEST_FIRST if risk in attributes.every("risk")), None)
    expect = attributes.one("expect")
    expect_fail = expect == "fail" or (outline.test_first and not expect)
    checkpoint = outline.checkpoint and draft.kind == "agent" and not expect_fail
    # An optional task runs on its own, so nothing later would check it.
    stands_alone = outline.stage is None or outline.optional or draft.kind == "manual" or checkpoint
    left_out = {*skip_lines, *attributes.lines.get("dependsOn", [])}
    spec = TaskSpec(
        id=draft.id,
        title=outline.title or f"Task {draft.id}",
        text=task_text(document, outline, set(skip_lines)),
        fingerprint=fingerprint(document, outline, left_out),
        steps=steps_of(document, outline, boxes, None if draft.role else draft.kind),
        kind=draft.kind,
        depends_on=draft.depends_on,
        files=tuple(dict.fromkeys(attributes.every("files") or outline.files)),
        risk=risk,
        gate_before=risk == "high" or "yes" in attributes.every("confirm"),
        gate_after="after" in attributes.every("confirm"),
        in_checkout=attributes.one("where") == "checkout",
        expect_fail=expect_fail,
        optional=outline.optional,
        defer_checks=not stands_alone and (expect_fail or not draft.ends_stage),
        checkpoint=checkpoint,
        group=draft.group and draft.group[:_MAX_GROUP_TITLE],
        reading=draft.reading,
        role=draft.role or "developer",
        **_direct_fields(attributes),
    )
    return spec if document.literal else _with_its_prose(document, draft, with_git_steps(spec))


def _with_its_prose(document: Document, draft: TaskDraft, spec: TaskSpec) -> TaskSpec:
    stated = stated_checks(spec)
    return replace(
        spec,
        checks=(*spec.checks, *(check.command for check in stated)),
        stated_checks=stated,
        commit_message=commit_message_of(spec),
        outside_effect="" if "no" in draft.attributes.every("confirm") else outside_effect_of(spec),
    )


def _direct_fields(attributes: AttributeValues) -> dict[str, Any]:
    return {
        row.spec_field: tuple(values) if row.repeats else values[0]
        for name, values in attributes.values.items()
        if values and (row := ATTRIBUTES[name]).spec_field
    }


def _role(document: Document, task: TaskOutline, attributes: AttributeValues) -> Role | None:
    written: Role | None = attributes.one("role")
    if written or document.literal or attributes.one("shell"):
        return written
    return "human" if task.blocks or is_blocking_checkpoint(task.title) else None


def _kind(
    document: Document,
    task: TaskOutline,
    attributes: AttributeValues,
    role: Role | None,
    group: str | None,
) -> Kind:
    if role == "human":
        return "manual"
    if attributes.one("shell"):
        return "shell"
    by_words = is_manual(task.title, document.literal) or (group and is_manual_group(group))
    pushes = not document.literal and only_pushes(task.title)
    return "manual" if role is None and (by_words or task.manual or pushes) else "agent"


# Whether an attribute needs blank lines around it depends on the first lines below the title.
_LINES_LOOKED_AHEAD = 4
