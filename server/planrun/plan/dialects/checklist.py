"""A task is an outermost box, or a numbered item under `## Steps` or the like."""

import re
from collections import defaultdict

from planrun.plan.attributes.syntax import read_labelled
from planrun.plan.dialects import obsidian
from planrun.plan.dialects.common.captions import items_under
from planrun.plan.dialects.common.headings import group_heading, heading_groups, not_work_heading
from planrun.plan.dialects.common.section_names import (
    content_at,
    content_of,
    is_beside_work,
    is_criteria,
    is_not_for_now,
    is_titled_a_plan,
    opens_with_an_order,
)
from planrun.plan.dialects.outline import Outline, TaskOutline, item_outline
from planrun.plan.late_regex import late_regex
from planrun.plan.limits import check_task_count
from planrun.plan.markdown.document import Document, Item
from planrun.plan.markdown.inline import without_bold

_STEPS = late_regex(r"^\W*+(?:implementation )?steps\W*+$", re.IGNORECASE)
_SUMS_UP = late_regex(r"\b(?:order|approach|summary|overview)\W*+$", re.IGNORECASE)
_VALIDATION = late_regex(r"validation commands", re.IGNORECASE)
_LABEL = late_regex(
    r"(?:(?i:task|step) (\d++(?>(?:\.\d++)*)[a-z]?)[:：.]"
    r"|(T\d++[a-z]?|\d++(?>(?:\.\d++)+)[a-z]?)[:：.]?"
    r"|(\d++)[.):])\s++(?:[-–—]\s++)?"
)
_COMMAND_KEYS = frozenset(["shell", "check", "dependson"])


def recognise(document: Document) -> Outline:
    return _checklist(document, _steps(document) if document.literal else set(), "boxes")


def recognise_steps(document: Document) -> Outline | None:
    return _checklist(document, steps, "list") if (steps := _steps(document)) else None


def recognise_list(document: Document) -> Outline | None:
    """As `recognise_steps`, or else the numbered lists under headings that name work."""
    if outline := recognise_steps(document):
        return outline
    lists: dict[int, list[Item]] = defaultdict(list)
    for item in document.items:
        heading = document.heading_above(item.line) if item.number and not item.parent else None
        if heading is None or content_at(document, item.line) in ("criteria", "beside"):
            continue
        is_title = heading.level == 1 and heading is document.headings[0]
        if is_titled_a_plan(document) if is_title else content_of(heading.text) == "work":
            lists[heading.line].append(item)
    rising = [each for each in lists.values() if len(each) > 1 and len(_numbers(each)) == len(each)]
    summaries = _lines_under(document, _SUMS_UP)
    detailed = [each for each in rising if each[0].line not in summaries]
    if not rising:
        return None
    outline = _checklist(
        document, {item.line for each in detailed or rising for item in each}, "list"
    )
    for task in outline.tasks:
        task.inferred = task.item is not None and task.item.box is None
    return outline


def has_commands(document: Document) -> bool:
    """Whether its boxes carry commands. Then they are tasks, even under `Phase 1:` headings."""
    outermost = (item for item in document.items if item.box and item.parent is None)
    return any(_carries_command(document, item) for item in outermost)


def _checklist(document: Document, steps: set[int], reading: str) -> Outline:
    items = _task_items(document, steps)
    check_task_count([item.line for item in items])
    numbers = _numbers(items)
    tasks = [_outline(document, item, numbers.get(item.line)) for item in items]
    if not document.literal:
        obsidian.read_signs(document, tasks)
    return Outline("checklist", tasks, groups=heading_groups(document, tasks), reading=reading)


def _carries_command(document: Document, item: Item) -> bool:
    for line in range(item.text_end + 1, item.end_line + 1):
        label = read_labelled(document, line)
        if label is None or not label.prefix.startswith((" ", "\t")):
            return False
        if label.key.lower() in _COMMAND_KEYS and label.value[:1] in ("`", "[", ""):
            return True
    return False


def _steps(document: Document) -> set[int]:
    under_steps = _lines_under(document, _STEPS)
    return {
        item.line
        for item in document.items
        if item.number and item.parent is None and item.line in under_steps
    }


def _criteria(document: Document, has_steps: bool) -> set[int]:
    """In a plain checklist they are the work. Beside a section of work, they are not."""
    found = items_under(
        document, is_beside_work if has_steps else is_criteria, 0, len(document.lines) - 1
    )
    others = (item.line for item in document.items if item.box and item.line not in found)
    named = found and (
        has_steps
        or any(content_at(document, at) == "work" or group_heading(document, at) for at in others)
    )
    items = (item for item in document.items if item.line in found) if named else ()
    return {item.line for item in items if not _is_work_anyway(document, item)}


def _is_work_anyway(document: Document, item: Item) -> bool:
    """`Validation` may head boxes such as `Add a validator`."""
    heading = document.heading_above(item.line)
    is_ordered = (
        heading and not is_not_for_now(heading.text) and opens_with_an_order(document, heading)
    )
    is_its_list = heading and content_of(heading.text) in ("criteria", "beside")
    return _carries_command(document, item) or bool(
        is_ordered and is_its_list and not not_work_heading(document, item.line)
    )


def _task_items(document: Document, steps: set[int]) -> list[Item]:
    not_work = _lines_under(document, _VALIDATION)
    not_work |= set() if document.literal else _criteria(document, bool(steps))
    if steps:
        not_work |= {item.line for item in document.items if not_work_heading(document, item.line)}
    items: list[Item] = []
    for item in document.items:
        nested = bool(items) and item.line <= items[-1].end_line
        wanted = item.line in steps or (item.box is not None and item.line not in not_work)
        if wanted and not nested and not item.quoted:
            items.append(item)
    return items


def _lines_under(document: Document, title: re.Pattern[str]) -> set[int]:
    return {
        line
        for heading in document.headings
        if heading.level > 1 and title.search(heading.text)
        for line in range(heading.line, heading.section_end + 1)
    }


def _numbers(items: list[Item]) -> dict[int, str]:
    """List numbers as ids, by line, where they tell the tasks apart."""
    written = {item.line: item.number for item in items if item.number}
    distinct = set(written.values())
    if len(distinct) == len(written):
        return written
    if len(distinct) == 1:
        return {line: str(count) for count, line in enumerate(written, 1)}
    return {}


def _outline(document: Document, item: Item, number: str | None) -> TaskOutline:
    """The item's own label (`T014`, `2.5`, `Task 3:`) comes before its list number as an id."""
    label, title = None, without_bold(item.text)
    if found := _LABEL.match(title):
        label, title = found[1] or found[2] or found[3], title[found.end() :]
    task = item_outline(document, item, label, title)
    task.label = label or number
    return task
