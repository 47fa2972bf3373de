"""Explains checkboxes that are not run: those outside tasks, and malformed ones."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from msgspec.structs import replace

from planrun.plan.dialects.common.cancelled import is_cancelled
from planrun.plan.dialects.common.captions import items_under
from planrun.plan.dialects.common.headings import not_work_heading, plain_title
from planrun.plan.dialects.common.manual_work import is_manual, is_manual_caption
from planrun.plan.dialects.common.section_names import criteria_heading
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document, Heading, Item, LineKind
from planrun.plan.model import LEFT_TO_YOU, Box, Diagnostic, Edit, Fix, Group, Task

_LIKE_A_TASK = late_regex(
    r"\W*+(?:task|iteration)\b(?! (?:list|breakdown|summary|dependenc))", re.I
)
_UNSEEN = r"(?>(?:[\u200b-\u200f\u2060\ufeff]|\x1b\[[\d;]*+m)*)"
_NEAR_BOX = late_regex(
    rf"[ \t]*+(?P<written>{_UNSEEN}(?:(?P<marker>[-+*•–—]|[0-9]{{1,9}}[.)])[ \t]*+{_UNSEEN})?"
    r"(?:\[[ \t]++\]|［[ \u3000]*+］|☐)|[-+*]\[\])[ \t]++\S"
)


def other_boxes(
    document: Document, tasks: Sequence[Task], groups: Sequence[Group]
) -> tuple[Box, ...]:
    of_groups = [group.box for group in groups if group.box]
    taken = {box.span.line for box in chain(of_groups, *(task.boxes for task in tasks))}
    items = [(item, item.box) for item in document.items if item.box and item.line not in taken]
    manual = set[int]()
    if items and not document.literal:
        manual = items_under(document, is_manual_caption, 0, len(document.lines) - 1)
        manual.update(item.line for item, _ in items if is_manual(item.text))
    others = (
        replace(box, why=LEFT_TO_YOU if item.line in manual else _why(document, item))
        for item, box in items
    )
    return tuple(sorted(chain(of_groups, others), key=lambda box: box.span.line))


def _why(document: Document, item: Item) -> str:
    if item.quoted:
        return "not work: in a quote"
    if not document.literal and is_cancelled(document, item):
        return "not work: cancelled"
    if heading := not_work_heading(document, item.line) or criteria_heading(document, item.line):
        return f"not work: under {_short(heading)}"
    heading = document.heading_above(item.line)
    return f"not in a task: under {_short(heading)}" if heading else "not in a task"


def _short(heading: Heading) -> str:
    title = plain_title(heading.text[:100])
    return title if len(title) <= 40 else f"{title[:37]}..."


def missed_tasks(
    document: Document, tasks: Sequence[Task], others: Sequence[Box]
) -> Iterator[Diagnostic]:
    """Warns of headings with open boxes that look like tasks but are not read as tasks."""
    levels = {
        heading.level
        for task in (tasks if others else ())
        if (heading := document.heading_above(task.span.line)) and heading.line == task.span.line
    }
    told, starts = set(), {task.span.line for task in tasks if levels}
    for box in others if levels else ():
        heading = document.heading_above(box.span.line)
        if box.ticked or box.is_status or not heading or heading.line in told:
            continue
        if document.item_at[box.span.line].quoted or not_work_heading(document, box.span.line):
            continue
        if heading.line in starts or criteria_heading(document, box.span.line):
            continue
        told.add(heading.line)
        among = heading.level in levels and tasks[0].span.line < heading.line < tasks[-1].span.line
        if among or (heading.level > 1 and _LIKE_A_TASK.match(heading.text)):
            message = (
                "This heading is not a task, so the boxes under it are not run. "
                "If they are work, label it as the tasks are: `Task 4: Title`."
            )
            yield Diagnostic(document.span(heading.line), "warning", "not-a-task", message)


def near_boxes(document: Document) -> Iterator[Diagnostic]:
    """Warns of lines such as `-[ ] x`, which look like an open box but are none to Markdown."""
    fenced = document.fenced_lines()
    boxed = {item.line for item in document.items if item.box}
    in_comment = False
    for at, line in enumerate(document.lines):
        if at in boxed or not ("[" in line or "--" in line or "［" in line or "☐" in line):
            continue
        kind = document.kinds[at]
        if kind is LineKind.HTML and ("<!--" in line or "-->" in line):
            in_comment = line.rfind("<!--") > line.rfind("-->")
        if at in fenced or kind is LineKind.FRONT_MATTER:
            continue
        found = _NEAR_BOX.match(line)
        if found is None or (in_comment and kind is LineKind.HTML):
            continue
        span = document.span(at, *found.span("written"))
        marker = found["marker"] or "-"
        proper = f"{'-' if marker in '•–—' else marker} [ ]"
        fixes: tuple[Fix, ...] = ()
        if kind is LineKind.HTML:
            advice = "It is part of the HTML above it: put a blank line between them."
        elif kind is LineKind.CODE:
            advice = "Its indentation makes it code: indent it less, or fence it if it is code."
        elif found["written"] == proper:
            advice = "It continues the text above it: indent it less, or add a blank line."
        else:
            is_plain = found["written"].expandtabs().isprintable()
            advice = f"Write `{proper}`{'' if is_plain else ', without the invisible characters'}."
            fixes = (Fix("Make it a box", (Edit(span, proper),)),)
        message = f"This is not read as a box, so it is not run or ticked. {advice}"
        yield Diagnostic(span, "warning", "not-a-box", message, fixes)
