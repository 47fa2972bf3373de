"""What a dialect's recogniser returns: where the tasks and groups stand."""

from bisect import bisect_right
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from planrun.plan.attributes.depends_on import Reference
from planrun.plan.attributes.syntax import AttributeValues
from planrun.plan.limits import check_task_count
from planrun.plan.markdown.document import Document, Heading, Item, LineKind
from planrun.plan.model import LITERAL, Box, Diagnostic, Edit, Slot, Span


class Entry(NamedTuple):
    """The parts of a task that is not Markdown: a Cursor todo, an XML task or a table's row.

    A Markdown task has these read from its lines instead.
    """

    text: str
    box: Box | None
    attributes: AttributeValues
    slot: Slot
    unskip: tuple[Edit, ...]
    new_box: Edit | None = None


@dataclass(slots=True)
class TaskOutline:
    label: str | None
    """Its id as written, if it has one."""
    label_span: Span
    title: str
    line: int
    title_end: int
    """The last line of its heading, or of its item's opening words."""
    end_line: int
    item: Item | None = None
    """The task's list item. None for a section or a Cursor todo."""
    entry: Entry | None = None
    status: Box | None = None
    """Its own status, such as a `Status:` line. It comes before the task's boxes."""
    own_box_sums_up: bool = False
    """Whether its item's box says that it is done, whatever the boxes below it say."""
    criteria: frozenset[int] = frozenset()
    """The lines of the boxes within it that are not its steps."""
    cancelled: tuple[Edit, ...] = ()
    """If its author has cancelled it: the edits that take that back."""
    manual: bool = False
    """Whether it stands among a person's work."""
    blocks: bool = False
    """Whether it is a checkpoint, at which the run waits for a person."""
    inferred: bool = False
    """Whether it is prose that nothing marks as a task, so that `Role: admin` is prose too."""
    optional: bool = False
    files: tuple[str, ...] = ()
    test_first: bool = False
    checkpoint: bool = False
    parent: str | None = None
    """The title of its parent item."""
    subtasks: int = 0
    """How many of the following tasks are its subtasks."""
    waits_for: tuple[Reference, ...] = ()
    """Dependencies in the dialect's own syntax, such as `(depends on T012)`."""
    in_turn: bool = True
    """False when `waits_for` takes the place of the order, instead of adding to it."""
    rank: tuple[int, int] = (0, 0)
    """Lower ranks run first; within one, the file gives the order."""
    batch: Hashable = None
    """Consecutive tasks with the same batch run in parallel."""
    parallel_mark: Span | None = None
    stage: Hashable = None
    """The plan's checks run once for all the tasks with the same stage."""


class GroupOutline(NamedTuple):
    label: str | None
    title: str
    line: int
    end_line: int
    members: range
    """Indexes into the tasks."""
    box: Box | None = None
    word: str = "group"


class Ordering(NamedTuple):
    """What prose outside the tasks says of their order."""

    first: tuple[Reference, ...]
    then: tuple[Reference, ...]
    is_plain: bool = False
    """Whether it is clear enough to move a task behind one that stands below it."""


@dataclass(frozen=True, slots=True)
class Outline:
    dialect: str
    tasks: list[TaskOutline]
    """In the file's order, and never overlapping."""
    recognisable: bool = False
    groups: list[GroupOutline] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    title: str = ""
    context: str = ""
    """The front matter's overview of the whole plan."""
    reading: str = LITERAL
    other: "Outline | None" = None
    """A second reading that is plausible."""
    shows_work: bool = True
    orderings: tuple[Ordering, ...] = ()

    def __post_init__(self) -> None:
        check_task_count([task.line for task in self.tasks])


def label_span(document: Document, line: int, column: int, label: str) -> Span:
    """Where a label was found. The whole line if it was not, and `column` is -1."""
    return document.span(line, column, column + len(label)) if column >= 0 else document.span(line)


def drop_repeated_labels(tasks: list[TaskOutline]) -> None:
    """Where the numbers start again in each section, the titles make better ids."""
    for task in tasks if len({each.label for each in tasks}) < len(tasks) else ():
        task.label = None


def count_boxes(document: Document, tasks: list[TaskOutline]) -> int:
    return sum(1 for task in tasks for _ in document.boxes_in(task.line, task.end_line))


def item_outline(document: Document, item: Item, label: str | None, title: str) -> TaskOutline:
    column = document.lines[item.line].find(label, item.column) if label else -1
    span = label_span(document, item.line, column, label or "")
    last = document.last_filled(item.line, item.end_line)
    return TaskOutline(
        label, span, title, item.line, item.text_end, last, item, optional=item.starred
    )


def heading_outline(
    document: Document, heading: Heading, label: str | None, title: str, last: int, start: int = 0
) -> TaskOutline:
    """A task from a heading down to `last`. Its label stands at column `start` or after."""
    last = document.last_filled(heading.end_line, last)
    if document.kinds[last] is LineKind.RULE:
        last = document.last_filled(heading.end_line, last - 1)
    line = document.lines[heading.line]
    column = line.find(label, start) if label else -1
    while label and column >= 0 and line[column + len(label) :][:1].islower():
        column = line.find(label, column + 1)
    span = label_span(document, heading.line, column, label or "")
    return TaskOutline(label, span, title, heading.line, heading.end_line, last)


def outside(outline: Outline, lines: list[int]) -> list[int]:
    """The lines that none of the outline's tasks holds."""
    starts = [task.line for task in outline.tasks]
    holders = ((at, bisect_right(starts, at) - 1) for at in lines)
    return [at for at, index in holders if index < 0 or at > outline.tasks[index].end_line]
