"""Task Master: a file is one task, or its subtasks are, each with a status."""

from itertools import zip_longest

from msgspec.structs import replace

from planrun.plan.dialects.common.statuses import Status, any_status
from planrun.plan.dialects.one_task import whole_file
from planrun.plan.dialects.outline import GroupOutline, Outline, TaskOutline, heading_outline
from planrun.plan.late_regex import late_regex
from planrun.plan.limits import check_task_count
from planrun.plan.markdown.document import Document, Heading

# Its details are plain text, so a `#` comment in them is a heading to Markdown. Lines decide here.
_ID = late_regex(r"# Task ID: *+(\S++)")
_TITLE = late_regex(r"(?:# Title:|\*\*Title:\*\*) *+(.*)")
_STATUS = late_regex(r"(?:# Status:|\*\*Status:\*\*) *+([\w-]++)")
_SUBTASKS = late_regex(r"#{1,2} Subtasks:?\s*+")
_SUBTASK = late_regex(r"## (\d++)\. (.*) \[([\w-]++)\]\s*+|### (\d++\.\d++)\.? (.*)")


def recognise(document: Document) -> Outline | None:
    """Its subtasks, unless the task's own status settles them all."""
    whole, parts = recognise_whole(document), recognise_subtasks(document)
    if not (whole and parts):
        return whole
    task, are_done = whole.tasks[0], all(each.status and each.status.ticked for each in parts.tasks)
    settled = task.cancelled or (task.status and task.status.ticked and not are_done)
    return whole if settled else parts


def recognise_whole(document: Document) -> Outline | None:
    if not document.headings or not (label := _ID.match(document.lines[document.headings[0].line])):
        return None
    title = next((found[1] for found in map(_TITLE.match, document.lines[:30]) if found), "")
    task = whole_file(document, label[1], title.strip())
    assert task is not None
    _set_status(task, _status(document, range(task.line, task.end_line + 1)))
    return Outline("taskmaster", [task], recognisable=True, title=task.title, reading="whole")


def recognise_subtasks(document: Document) -> Outline | None:
    if (whole := recognise_whole(document)) is None:
        return None
    parent, lines = whole.tasks[0], document.lines
    start = next((at for at, line in enumerate(lines) if _SUBTASKS.fullmatch(line)), len(lines))
    found = [(at, m) for at in range(start, len(lines)) if (m := _SUBTASK.fullmatch(lines[at]))]
    check_task_count([at for at, _ in found])
    tasks = []
    for (at, match), following in zip_longest(found, found[1:]):
        last = following[0] - 1 if following else parent.end_line
        label, title = match[4] or f"{parent.label}.{match[1]}", (match[2] or match[5]).strip()
        task = heading_outline(document, Heading(at, at, 2, title, last), label, title, last)
        in_title = any_status(document, at, *match.span(3)) if match[3] else None
        _set_status(task, in_title or _status(document, range(at, last + 1)))
        task.inferred, task.stage = True, 0
        tasks.append(task)
    if not tasks:
        return None
    box = parent.status and replace(parent.status, why="group")
    members = range(len(tasks))
    group = GroupOutline(
        parent.label, parent.title, parent.line, parent.end_line, members, box, "task"
    )
    return Outline("taskmaster", tasks, True, [group], title=parent.title, reading="subtasks")


def _status(document: Document, lines: range) -> Status | None:
    found = ((at, _STATUS.match(document.lines[at])) for at in lines)
    return next((any_status(document, at, *m.span(1)) for at, m in found if m), None)


def _set_status(task: TaskOutline, status: Status | None) -> None:
    if status:
        task.status = status.box(task.title, "done", "pending")
        task.cancelled = status.uncancel("pending")
