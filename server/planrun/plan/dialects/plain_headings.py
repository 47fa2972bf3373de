"""A task is a heading with no task word: `1. Add the cache`, or one under `## Changes`."""

import re
from collections import defaultdict
from collections.abc import Sequence

from planrun.plan.dialects.common.headings import heading_groups, plain_title
from planrun.plan.dialects.common.section_names import (
    FILE_ACTION,
    content_above,
    content_of,
    is_criteria,
    is_not_for_now,
    opens_with_an_order,
)
from planrun.plan.dialects.outline import (
    Outline,
    TaskOutline,
    drop_repeated_labels,
    heading_outline,
)
from planrun.plan.late_regex import late_regex
from planrun.plan.limits import check_task_count
from planrun.plan.markdown.document import Document, Heading
from planrun.plan.markdown.inline import without_bold

_NUMBERED = late_regex(
    r"[^\w`]*+(?:[xX]\] )?(\d{1,3}+(?>(?:\.\d{1,3}+)*)[a-z]?+)"
    r"(?:\\?[.):：、]\s*+|\s++[-–—]\s++|(?<=\.\d)\s++)(?=\S)"
)
_LISTS_CHANGES = late_regex(
    r"\W*+(?:[\d.]++\s++)?(?:(?:\w++ )?(?:changes|modifications|fixes|tasks|steps)(?: required)?"
    r"|implementation(?: plan| order)?|files to (?:modify|change|create)(?:/\w++)?)\W*+(?:\(.*)?",
    re.IGNORECASE,
)
_NAMES_A_FILE = late_regex(r"\W*+(?:\w++\W++)?[\w./@-]*\w\.[a-z]{1,6}\b")
_LINK = late_regex(r"\[([^\[\]]*+)\]\([^()]*+\)")
_NO_CHANGE = late_regex(r"[-–—:(] ?(?:no changes?(?: needed)?|unchanged)\W*+$", re.IGNORECASE)


def recognise_numbered(document: Document) -> Outline | None:
    """The numbered headings in the sections that name work, or else all that may be work."""
    siblings: dict[int, list[Heading]] = defaultdict(list)
    for heading in (
        document.headings[document.headings[0].level == 1 :] if document.headings else ()
    ):
        if _NUMBERED.match(without_bold(heading.text)):
            siblings[heading.parent.line if heading.parent else -1].append(heading)
    runs = [run for run in siblings.values() if _lists_work(document, run)]
    named = [run for run in runs if content_above(document, run[0]) == "work"]
    headings = sorted((h for run in named or runs for h in run), key=lambda h: h.line)
    tasks = _tasks(document, headings)
    drop_repeated_labels(tasks)
    return _outline(document, "numbered", tasks)


def _lists_work(document: Document, run: Sequence[Heading]) -> bool:
    """False for the numbered sections of a document: `1. Overview`, `2. Design`."""
    above = content_above(document, run[0])
    if above in ("criteria", "beside"):
        return False
    contents = [content_of(heading.text) for heading in run]
    has_parts = any(_LISTS_CHANGES.fullmatch(heading.text[:200]) for heading in run)
    is_an_outline = contents[0] == "beside" or contents.count("beside") > 1 or has_parts
    return above == "work" or not is_an_outline


def recognise_changes(document: Document) -> Outline | None:
    """The headings right under Changes or the like, or those above `[MODIFY] file` headings."""
    parents = {h.line for h in document.headings if _LISTS_CHANGES.fullmatch(h.text[:200])}
    for file in (h for h in document.headings if FILE_ACTION.match(h.text)):
        top = file
        while top.parent and top.parent.level > 1:
            top = top.parent
        parents.add(top.line)
    headings = [
        heading
        for heading in document.headings
        if heading.parent and heading.parent.line in parents and heading.parent.level > 1
        if content_above(document, heading) in ("work", "other")
        if content_of(heading.text) != "beside" or _is_work_anyway(document, heading)
    ]
    return _outline(document, "headings", _tasks(document, headings))


def _is_work_anyway(document: Document, heading: Heading) -> bool:
    """`Validation` or `Dependencies` may name a change."""
    is_meant = heading.text.endswith(("Overview", "Summary")) or is_not_for_now(heading.text)
    return not is_meant and opens_with_an_order(document, heading)


def _tasks(document: Document, headings: Sequence[Heading]) -> list[TaskOutline]:
    check_task_count([heading.line for heading in headings])
    tasks: list[TaskOutline] = []
    for heading in headings:
        is_nested = tasks and heading.line <= tasks[-1].end_line
        only_verifies = is_criteria(heading.text) and not _is_work_anyway(document, heading)
        if is_nested or only_verifies or _NO_CHANGE.search(heading.text[-60:]):
            continue
        title = plain_title(_LINK.sub(r"\1", heading.text))
        number = _NUMBERED.match(title)
        label, title = (number[1], title[number.end() :]) if number else (None, title)
        tasks.append(heading_outline(document, heading, label, title, heading.section_end))
        tasks[-1].inferred = True
    return tasks


def _outline(document: Document, reading: str, tasks: list[TaskOutline]) -> Outline | None:
    if len(tasks) < 2:
        return None
    # The code need not build between the changes to one file or component and the next.
    files = sum(bool(_NAMES_A_FILE.match(task.title[:200])) for task in tasks)
    for task in tasks if reading == "headings" or 2 * files > len(tasks) else ():
        task.stage = 0
    return Outline("sections", tasks, groups=heading_groups(document, tasks), reading=reading)
