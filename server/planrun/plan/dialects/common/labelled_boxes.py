"""Plans in which each labelled box is a task: which boxes count, and which belong to which."""

import re
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from planrun.plan.dialects.common.expected_failures import mark_test_first
from planrun.plan.dialects.common.headings import group_heading, heading_groups, not_work_heading
from planrun.plan.dialects.outline import GroupOutline, TaskOutline, item_outline
from planrun.plan.late_regex import late_regex
from planrun.plan.limits import MAX_NESTING, MAX_TASKS, check_task_count
from planrun.plan.markdown.document import Document, Item
from planrun.plan.markdown.inline import without_bold

_CROSS_REFERENCE = late_regex(
    r"[\s*+_-]*+(?:requirements?|depends|boundary|要件|需求)[_*]*+[:：]", re.IGNORECASE
)


class BoxLabel(NamedTuple):
    id: str | None
    title: str
    parallel: bool = False
    optional: bool = False


@dataclass(slots=True)
class TaskNode:
    item: Item
    task: TaskOutline
    parent: "TaskNode | None"
    children: "list[TaskNode]" = field(default_factory=list)
    is_group: bool = False

    def lineage(self) -> "Iterator[TaskNode]":
        """This node, then its ancestors."""
        node: TaskNode | None = self
        while node:
            yield node
            node = node.parent


class TaskTree(NamedTuple):
    nodes: list[TaskNode]
    """The nodes that are tasks, without those that are groups."""
    tasks: list[TaskOutline]
    groups: list[GroupOutline]


def find_labels(document: Document, read: Callable[[Item], BoxLabel | None]) -> dict[int, BoxLabel]:
    """The labels that a dialect reads, by line, on the items that can be tasks."""
    labels = ((item, read(item)) for item in document.items)
    return {item.line: label for item, label in labels if label and _may_be_work(document, item)}


def _may_be_work(document: Document, item: Item) -> bool:
    """Whether a labelled item can be a task. In a phase it can, even under `Acceptance`."""
    if item.quoted:
        return False
    above = not_work_heading(document, item.line)
    if above is None:
        return True
    group = group_heading(document, item.line)
    return group is not None and group.line <= above.line


def most_are_labelled(document: Document, labels: Container[int]) -> bool:
    """Whether most of the outermost boxes that could be work have a label, or hold one."""
    holders = _holders(document, labels)
    votes = [
        item.line in labels or item.line in holders
        for item in document.items
        if item.box and not any(above.box for above in item.ancestors())
        if item.line in labels or not (item.quoted or not_work_heading(document, item.line))
    ]
    return 2 * sum(votes) > len(votes)


def read_tree(document: Document, labels: Mapping[int, BoxLabel], every_section: bool) -> TaskTree:
    """With `every_section`, a box with no label is a task even under a heading with no labels."""
    nodes = _nodes(document, labels, every_section)
    for node, following in pairwise(nodes):
        if following.item.line <= node.task.end_line:
            node.task.end_line = document.last_filled(node.item.line, following.item.line - 1)
    for node in nodes:
        required = any(node.task.optional or not child.task.optional for child in node.children)
        node.is_group = required and node.item.box is not None and not details(document, node.task)
    nodes = [node for node in nodes if not node.is_group]
    tasks = [node.task for node in nodes]
    check_task_count([task.line for task in tasks])
    groups = [*heading_groups(document, tasks, any_heading=True), *_parent_groups(nodes)]
    mark_test_first(document, tasks)
    return TaskTree(nodes, tasks, sorted(groups, key=lambda group: group.line))


def details(document: Document, task: TaskOutline) -> list[str]:
    """What a task says below its title, apart from pointing at requirements and other tasks."""
    lines = document.lines[task.title_end + 1 : task.end_line + 1]
    return [line for line in lines if line.strip() and not _CROSS_REFERENCE.match(line)]


def _holders(document: Document, labels: Container[int]) -> set[int]:
    labelled = (item for item in document.items if item.parent and item.line in labels)
    return {above.line for item in labelled for above in item.ancestors()}


def _section(document: Document, line: int) -> int:
    heading = document.heading_above(line)
    return heading.line if heading else -1


def _nodes(
    document: Document, labels: Mapping[int, BoxLabel], every_section: bool
) -> list[TaskNode]:
    holders = _holders(document, labels)
    sections = {_section(document, line) for line in labels}
    nodes: list[TaskNode] = []
    for item in document.items:
        label = labels.get(item.line) if document.item_at[item.line] is item else None
        if label is None:
            is_step = nodes and item.line <= nodes[-1].item.end_line and item.line not in holders
            if not item.box or item.quoted or is_step or not_work_heading(document, item.line):
                continue
            among_tasks = _section(document, item.line) in sections
            if not (every_section or among_tasks or group_heading(document, item.line)):
                continue
        # Stops early when far past the limit. The margin is for nodes that prove to be groups.
        if len(nodes) > 2 * MAX_TASKS:
            check_task_count([node.task.line for node in nodes])
        nodes.append(_node(document, item, label, nodes[-1] if nodes else None))
    return nodes


def _node(
    document: Document, item: Item, label: BoxLabel | None, previous: TaskNode | None
) -> TaskNode:
    name, title = (label.id, label.title) if label else (None, without_bold(item.text))
    task = item_outline(document, item, name, title)
    lineage = list(previous.lineage())[-MAX_NESTING:] if previous else []
    parent = next((above for above in lineage if _belongs_to(task, above)), None)
    node = TaskNode(item, task, parent)
    task.optional |= bool(label and label.optional)
    if parent:
        parent.children.append(node)
        task.parent = parent.task.title
        task.optional |= parent.task.optional
    if label and label.parallel:
        task.batch = (_section(document, item.line), parent and parent.item.line)
        if mark := re.search(r"[\[(]P[\])] ?", document.lines[item.line], re.IGNORECASE):
            task.parallel_mark = document.span(item.line, *mark.span())
    return node


def _belongs_to(task: TaskOutline, above: TaskNode) -> bool:
    """Whether `task` is a subtask of `above`, by nesting or by id (`2.1` under `2`)."""
    by_id = task.label and above.task.label and task.label.startswith(f"{above.task.label}.")
    return bool(by_id) or task.line <= above.item.end_line


def _parent_groups(tasks: list[TaskNode]) -> Iterator[GroupOutline]:
    """Yields the parents that are groups, and sets `subtasks` on those that are tasks."""
    members: dict[int, tuple[TaskNode, int, int]] = {}
    for index, node in enumerate(tasks):
        for above in node.parent.lineage() if node.parent else ():
            first = members[above.item.line][1] if above.item.line in members else index
            members[above.item.line] = above, first, index
    for parent, first, last in members.values():
        own, box = parent.task, parent.item.box
        if parent.is_group and box:
            indexes, end = range(first, last + 1), tasks[last].task.end_line
            box = replace(box, why="group")
            yield GroupOutline(own.label, own.title, own.line, end, indexes, box)
        else:
            own.subtasks = last + 1 - first
