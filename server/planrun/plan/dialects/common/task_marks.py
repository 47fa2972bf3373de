"""Reads what an author has marked on tasks of any dialect: done, cancelled, or for a person."""

import re
from typing import NamedTuple

from planrun.plan.dialects.common.cancelled import (
    cancellation,
    item_cancellation,
    without_cancellation,
)
from planrun.plan.dialects.common.captions import items_under
from planrun.plan.dialects.common.manual_work import is_manual_caption
from planrun.plan.dialects.common.section_names import sections_around
from planrun.plan.dialects.common.statuses import STATUS, Status, status_at, status_in
from planrun.plan.dialects.common.trackers import tracker_of
from planrun.plan.dialects.outline import Outline, TaskOutline
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document, Heading, LineKind
from planrun.plan.markdown.inline import without_bold
from planrun.plan.model import Box, Edit

_STATUS_KEY = late_regex(
    r"(?:[-+*] |#++ )?(?P<bold>\*\*|__|)(?:status|estado|statut|статус|状態|状态|ステータス|상태)"
    r"(?:(?P=bold)[:：]|[:：](?P=bold))",
    re.IGNORECASE,
)
_FIELD = late_regex(r"[>\s]*+(?:[-+*] |#++ )?[*_]*+[^\W\d][\w ]{0,24}+[*_]*+[:：][*_]*+\s*+\S")
_TRAILING = late_regex(
    rf"(?:\s[(\[]|\s[-–—]\s|(?<=[^\s\w])\s(?=[^\w\s(\[])|\s(?=[^\w\s(\[]))[*_]*+"
    rf"(?P<status>{STATUS})[*_]*+[)\]]?\s*+$",
    re.IGNORECASE,
)
_LEADING = late_regex(r"[#\s\d.)]*+(?P<status>(?P<done>✅)(?P<open>)(?P<cancelled>))\s")
_HEADING_BOX = late_regex(r"(?:(?<=# )|(?<= )(?=\[.\]\s*+$))\[([ xX])\](?!\S)")
_MARK = late_regex(r"^\[[ xX]\] |^✅ | \[[ xX]\]$")


def read_marks(document: Document, outline: Outline) -> None:
    """Sets each task's status, cancellation and manual mark, and takes them out of its title."""
    statuses: list[tuple[TaskOutline, Status]] = []
    for task in outline.tasks:
        if task.entry:
            continue
        if task.item:
            task.cancelled += tuple(item_cancellation(document, task.item))
        elif task.title_end >= task.line and not _take_heading_box(document, task):
            start = len(document.lines[task.line]) - len(document.lines[task.line].lstrip("# "))
            task.cancelled += tuple(cancellation(document, task.line, start))
        if task.cancelled:
            task.title = without_cancellation(task.title)
        elif not task.status and (
            status := _status(document, task) or _of_its_parts(document, task)
        ):
            statuses.append((task, status))
    has_own = statuses or any(task.status for task in outline.tasks)
    for task, mark in zip(
        outline.tasks, () if has_own else tracker_of(document, outline.tasks), strict=False
    ):
        if isinstance(mark, Status):
            statuses.append((task, mark))
        else:
            task.status = mark
    done = next((status.text for _, status in statuses if status.state == "done"), "")
    for task, status in statuses:
        task.status = status.box(task.title, done)
        task.cancelled += status.uncancel()
    _follow_sections(document, outline)


def _take_heading_box(document: Document, task: TaskOutline) -> bool:
    """Takes a box in a heading as the task's status. True if it is ticked."""
    line = document.lines[task.line]
    if "]" not in line or (found := _HEADING_BOX.search(line)) is None:
        return False
    task.title = _MARK.sub("", task.title)
    task.status = Box(document.span(task.line, *found.span()), found[1] != " ", task.title)
    return task.status.ticked


def _status(document: Document, task: TaskOutline) -> Status | None:
    if task.item and task.item.box:
        return None
    status = _status_line(document, task)
    if task.title_end < task.line:
        return status
    line = document.lines[task.line]
    if line.isascii() and " - " not in line and not line.rstrip("* ").endswith((")", "]")):
        return status
    trailing = _trailing_status(document, task.line)
    marked = trailing or status_in(document, task.line, _LEADING.match(line))
    # A bare sign may be an icon and `(completed)` part of a title, so boxes count over those.
    if marked and (
        not any(map(str.isalpha, marked.text)) or (marked.state == "done" and marked.text.islower())
    ):
        has_boxes = any(document.boxes_in(task.line, task.end_line))
        marked = marked if marked.state == "done" and not has_boxes else None
    # `Phase 5 - Review` is a title.
    if marked and marked.state == "open" and marked.text.istitle() and " " not in marked.text:
        marked = marked if marked.text == "Pending" else None
    if marked:
        task.title = _MARK.sub("", _TRAILING.sub("", task.title) if trailing else task.title)
    return status or marked


def _trailing_status(document: Document, line: int) -> Status | None:
    text = document.lines[line]
    return status_in(document, line, _TRAILING.search(text[-60:].rjust(len(text))))


def _of_its_parts(document: Document, task: TaskOutline) -> Status | None:
    """A section with no boxes is done if every heading right under it says so."""
    heading = document.heading_above(task.line)
    has_parts = document.heading_above(task.end_line) is not heading
    if task.item or not has_parts or any(document.boxes_in(task.line, task.end_line)):
        return None
    lines = (
        at
        for at in range(task.title_end + 1, task.end_line + 1)
        if document.kinds[at] is LineKind.HEADING
    )
    parts = (each for each in map(document.heading_above, lines) if each and each.parent is heading)
    last = None
    for part in parts:
        last = _trailing_status(document, part.line)
        if last is None or last.state != "done":
            return None
    return last


def _status_line(document: Document, task: TaskOutline) -> Status | None:
    """A `Status:` among the fields at the task's head, or as its last line.

    Anywhere else it is more likely part of what the task describes.
    """
    for at in range(task.title_end + 1, task.end_line + 1):
        if document.kinds[at] is LineKind.BLANK:
            continue
        if status := _read_status(document, at, only_bold=False):
            return status
        if not _FIELD.match(document.lines[at]):
            break
    return _read_status(document, task.end_line, only_bold=True)


def _read_status(document: Document, line: int, only_bold: bool) -> Status | None:
    text = document.lines[line]
    if ":" not in text and "：" not in text:
        return None
    key = _STATUS_KEY.match(text, len(text) - len(text.lstrip("> \t")))
    if key is None or document.kinds[line] is LineKind.CODE or (only_bold and not key["bold"]):
        return None
    return status_at(document, line, key.end())


class _Section(NamedTuple):
    manual: bool
    cancelled: list[Edit]
    done: Box | None


def _follow_sections(document: Document, outline: Outline) -> None:
    """A task is cancelled, manual or done with its section, and cancelled with its parent."""
    manual = set[int]()
    if outline.dialect == "checklist":
        manual = items_under(document, is_manual_caption, 0, len(document.lines) - 1)
    starts = {task.line for task in outline.tasks}
    sections: dict[int, _Section] = {}
    for task in outline.tasks:
        task.manual |= task.line in manual
        for heading in sections_around(document, task.line):
            if heading.line in starts:
                continue
            if heading.line not in sections:
                sections[heading.line] = _section(document, heading)
            section = sections[heading.line]
            task.manual |= section.manual
            task.cancelled += tuple(section.cancelled)
            if section.done and not (
                task.entry or any(document.boxes_in(task.line, task.end_line))
            ):
                task.status = task.status or section.done
        for parent in task.item.ancestors() if task.item else ():
            task.cancelled += tuple(item_cancellation(document, parent))


def _section(document: Document, heading: Heading) -> _Section:
    line, title = heading.line, without_bold(heading.text)
    start = max(0, document.lines[line].find(heading.text))
    below = range(heading.end_line + 1, heading.section_end + 1)
    stop = next(
        (at for at in below if document.kinds[at] is LineKind.HEADING or at in document.item_at),
        below.stop,
    )
    head = TaskOutline(None, document.span(line), title, line, heading.end_line, stop - 1)
    status = status_at(document, line, start) or _status(document, head)
    is_an_icon = status and status.text == "✅" and title.startswith("✅")
    is_done = status and status.state == "done" and not is_an_icon
    done = status.box(title) if status and is_done else None
    return _Section(is_manual_caption(title), cancellation(document, line, start), done)
