"""ExecPlans: the boxes under `## Progress` are the tasks, and all else is context."""

import re

from planrun.plan.dialects.outline import Outline, TaskOutline, count_boxes, item_outline
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document
from planrun.plan.markdown.inline import without_bold

_PROGRESS = late_regex(r"[\W\d]*+progress\W*+", re.IGNORECASE)
_ITS_OTHER_SECTIONS = late_regex(
    r"[\W\d]*+(?:purpose / big picture|surprises|decision log|outcomes (?:&|and) retrospective"
    r"|context and orientation|plan of work|concrete steps|validation and acceptance|idempotence)",
    re.IGNORECASE,
)
# A box gains a time when it is worked on, which must not change its id.
_STAMP = late_regex(r"[(\[]\d{4}-\d\d-\d\d[^()\[\]]{0,30}+[)\]][\s:–—-]*+")


def recognise(document: Document) -> Outline | None:
    signed = any(_ITS_OTHER_SECTIONS.match(heading.text) for heading in document.headings)
    tasks = _tasks(document) if signed else []
    return Outline("execplan", tasks, recognisable=True) if tasks else None


def recognise_by_progress(document: Document) -> Outline | None:
    """An ExecPlan with only `## Progress`, provided that every box is under that heading."""
    tasks = _tasks(document)
    holds_all = count_boxes(document, tasks) >= sum(1 for item in document.items if item.box)
    return Outline("execplan", tasks) if tasks and holds_all else None


def _tasks(document: Document) -> list[TaskOutline]:
    tasks: list[TaskOutline] = []
    for heading in document.headings:
        if heading.level == 1 or not _PROGRESS.fullmatch(heading.text):
            continue
        for item in document.items_in(heading.line, heading.section_end):
            if item.box and not item.quoted and not (tasks and item.line <= tasks[-1].end_line):
                title = without_bold(item.text)
                if stamp := _STAMP.match(title):
                    title = title[stamp.end() :]
                tasks.append(item_outline(document, item, None, title))
    return tasks
