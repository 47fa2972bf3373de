"""A task is a heading such as `Task 2:`, and the boxes under it are its steps."""

import re
from itertools import zip_longest

from planrun.plan.attributes.syntax import has_attribute
from planrun.plan.dialects.common.headings import heading_groups, not_work_heading
from planrun.plan.dialects.outline import Outline, TaskOutline, count_boxes, label_span
from planrun.plan.limits import check_task_count
from planrun.plan.markdown.document import Document, Heading, LineKind
from planrun.plan.markdown.inline import without_bold

_LABEL = r"[A-Z]{0,3}-?\d++(?:[.-]\d++)*+[a-z]?+|[A-Z](?=:)"
_AFTER_LABEL = r"(?:\s*+[:：]|[.)](?!\S)|\s++-++(?!\S)|\s*+[–—]|\s*+$|\s++(?=[(\[]))\s*+"


def _heading(opening: str) -> re.Pattern[str]:
    return re.compile(rf"\W*+{opening}{_AFTER_LABEL}", re.IGNORECASE)


TASK_HEADING = _heading(rf"(?:(?:task|iteration|задача)\s++|(?:任务|任務|タスク)\s*+)#?({_LABEL})")
_STAGE_HEADINGS = (
    _heading(rf"step\s++({_LABEL})"),
    _heading(r"(T\d++[a-z]?)"),
    _heading(rf"phase\s++({_LABEL})"),
)


def recognise_tasks(document: Document) -> Outline | None:
    tasks = _sections(document, TASK_HEADING)
    return Outline("sections", tasks, True, heading_groups(document, tasks)) if tasks else None


def recognise_tasks_with_boxes(document: Document) -> Outline | None:
    """Task headings, if any has a box. Otherwise they may describe tasks listed elsewhere."""
    outline = recognise_tasks(document) if any(item.box for item in document.items) else None
    tasks = outline.tasks if outline else []
    return outline if any(any(document.boxes_in(t.line, t.end_line)) for t in tasks) else None


def recognise_stages(document: Document) -> Outline | None:
    """`Step 2:`, `T001 -` or `Phase 2:` headings, whichever hold the most boxes."""
    candidates = [tasks for form in _STAGE_HEADINGS if (tasks := _sections(document, form))]
    tasks = max(candidates, key=lambda tasks: count_boxes(document, tasks), default=[])
    held = count_boxes(document, tasks)
    if not tasks or (not held and any(item.box for item in document.items)):
        return None
    # One phase in a long list of things to do does not make the rest of the list context.
    if _loose_boxes(document, tasks) > held:
        return None
    return Outline("sections", tasks, held > 0, heading_groups(document, tasks))


def _loose_boxes(document: Document, tasks: list[TaskOutline]) -> int:
    held = {item.line for task in tasks for item in document.items_in(task.line, task.end_line)}
    outside = (item.line for item in document.items if item.box and item.line not in held)
    return sum(1 for line in outside if not not_work_heading(document, line))


def _sections(document: Document, form: re.Pattern[str]) -> list[TaskOutline]:
    found = [
        (heading, match)
        for heading in document.headings
        if heading.level > 1 and (match := form.match(without_bold(heading.text)))
    ]
    check_task_count([heading.line for heading, _ in found])
    tasks = []
    for (heading, match), following in zip_longest(found, found[1:]):
        last = heading.section_end
        if following and following[0].line <= last:
            last = following[0].line - 1
            if following[1][1].startswith(match[1]) and _is_group(document, heading, last):
                continue
        tasks.append(_outline(document, heading, match, last))
    return tasks


def _is_group(document: Document, heading: Heading, last: int) -> bool:
    """Whether a heading above its own subtasks (`Task 1`, `Task 1.1`) asks for nothing itself."""
    lines = range(heading.end_line + 1, last + 1)
    return not any(document.boxes_in(heading.line, last)) and not has_attribute(document, lines)


def _outline(document: Document, heading: Heading, match: re.Match[str], last: int) -> TaskOutline:
    last = document.last_filled(heading.end_line, last)
    if document.kinds[last] is LineKind.RULE:
        last = document.last_filled(heading.end_line, last - 1)
    label = match[1]
    line = document.lines[heading.line]
    column = line.find(label, match.start(1))
    while column >= 0 and line[column + len(label) :][:1].islower():
        column = line.find(label, column + 1)
    span = label_span(document, heading.line, column, label)
    title = match.string[match.end() :]
    return TaskOutline(label, span, title, heading.line, heading.end_line, last)
