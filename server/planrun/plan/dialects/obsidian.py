"""The signs of Obsidian Tasks in a checklist: ids, dependencies, dates, and `[-]` as cancelled."""

import re

from planrun.plan.attributes.depends_on import Reference
from planrun.plan.dialects.outline import TaskOutline
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.checkboxes import inside
from planrun.plan.markdown.document import Document
from planrun.plan.model import Edit

_ID = late_regex(r" ?🆔\ufe0f? *+([\w-]++)")
_WAITS_FOR = late_regex(r" ?⛔\ufe0f? *+([\w-]++(?>(?:, *+[\w-]++)*))")
_DATE = late_regex(r" ?[📅⏳🛫➕✅❌]\ufe0f? *+\d{4}-\d\d-\d\d")


def read_signs(document: Document, tasks: list[TaskOutline]) -> None:
    """Other tools write `[-]` for work in progress, so it is cancelled only among these signs."""
    ids, is_obsidian = set(), any(task.item and task.item.mark == "/" for task in tasks)
    signed = [task for task in tasks if not task.title.isascii()]
    for task in signed:
        is_obsidian |= _DATE.search(task.title) is not None
        if found := _ID.search(document.lines[task.line]):
            task.label, task.label_span = found[1], document.span(task.line, *found.span(1))
            ids.add(found[1])
    for task in signed:
        if ids and (found := _WAITS_FOR.search(document.lines[task.line])):
            names = re.compile(r"[\w-]++").finditer(found.string, *found.span(1))
            task.waits_for = tuple(
                Reference(n[0], document.span(task.line, *n.span())) for n in names
            )
            task.title = _WAITS_FOR.sub("", task.title)
        task.title = _DATE.sub("", _ID.sub("", task.title))
    for task in tasks if is_obsidian or ids else ():
        if task.item and task.item.box and task.item.mark == "-":
            task.cancelled = (Edit(inside(task.item.box), " "),)
