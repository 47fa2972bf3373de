"""A task is an outermost box, or a numbered item under `## Steps`."""

import re

from planrun.plan.attributes.syntax import read_labelled
from planrun.plan.dialects.common.headings import heading_groups, not_work_heading
from planrun.plan.dialects.outline import Outline, TaskOutline, item_outline
from planrun.plan.markdown.document import Document, Item
from planrun.plan.markdown.inline import without_bold

_STEPS = re.compile(r"^\W*+(?:implementation )?steps\W*+$", re.IGNORECASE)
_VALIDATION = re.compile(r"validation commands", re.IGNORECASE)
_LABEL = re.compile(
    r"(?:(?i:task|step) (\d++(?:\.\d++)*+[a-z]?)[:：.]"
    r"|(T\d++[a-z]?|\d++(?:\.\d++)++[a-z]?)[:：.]?"
    r"|(\d++)[.):])\s++(?:[-–—]\s++)?"
)
_COMMAND_KEYS = frozenset(["shell", "check", "dependson"])


def recognise(document: Document) -> Outline:
    items = _task_items(document)
    numbers = _numbers(items)
    tasks = [_outline(document, item, numbers.get(item.line)) for item in items]
    return Outline("checklist", tasks, groups=heading_groups(document, tasks))


def recognise_with_attributes(document: Document) -> Outline | None:
    """A checklist, if its boxes carry commands, even when `Phase 1:` headings group them."""
    outermost = (item for item in document.items if item.box and item.parent is None)
    return recognise(document) if any(_carries_command(document, i) for i in outermost) else None


def _carries_command(document: Document, item: Item) -> bool:
    for line in range(item.text_end + 1, item.end_line + 1):
        label = read_labelled(document, line)
        if label is None or not label.prefix.startswith((" ", "\t")):
            return False
        if label.key.lower() in _COMMAND_KEYS and label.value[:1] in ("`", "[", ""):
            return True
    return False


def _task_items(document: Document) -> list[Item]:
    under_steps = _lines_under(document, _STEPS)
    steps = {
        item.line
        for item in document.items
        if item.number and item.parent is None and item.line in under_steps
    }
    not_work = _lines_under(document, _VALIDATION)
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
