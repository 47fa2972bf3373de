"""A task's text and fingerprint, neither of which changes when a run ticks or skips it."""

import re
from collections.abc import Container
from hashlib import sha256

from planrun.plan.dialects.common.statuses import without_status
from planrun.plan.dialects.outline import TaskOutline
from planrun.plan.markdown.document import Document, LineKind


def task_text(document: Document, task: TaskOutline, skip_lines: Container[int]) -> str:
    if task.entry:
        return task.entry.text
    lines = range(task.line, task.end_line + 1)
    return "\n".join(_opened(document, task, at) for at in lines if at not in skip_lines).rstrip()


def fingerprint(document: Document, task: TaskOutline, left_out: Container[int]) -> str:
    """`left_out` holds the `skip:` and `dependsOn:` lines; renumbering rewrites the latter."""
    parts = [task.entry.text if task.entry else task.title]
    for at in () if task.entry else range(task.title_end + 1, task.end_line + 1):
        line = _opened(document, task, at)
        if document.kinds[at] is LineKind.CODE:
            # An item's indentation grows with its number, from `9.` to `10.`.
            margin = task.item.column if task.item else 0
            parts.append(line[:margin].lstrip() + line[margin:])
        elif at not in left_out and line.strip():
            item = document.item_at.get(at)
            parts.append(f"- {line[item.column :]}".strip() if item else line.strip())
    content = "\n".join(parts).encode("utf-8", "surrogatepass")
    return sha256(content).hexdigest()[:16]


def slug(title: str) -> str:
    whole = "-".join(re.findall(r"[^\W_]+", title[:200].lower()))
    return (whole if len(whole) <= 48 else whole[:49].rsplit("-", 1)[0]) or "task"


def _opened(document: Document, task: TaskOutline, at: int) -> str:
    line = document.lines[at]
    if task.status and task.status.span.line == at:
        return without_status(document, task.status)
    item = document.item_at.get(at)
    if item is None or item.box is None or item.mark == " ":
        return line
    return f"{line[: item.column]}[ ]{line[item.column + len(item.mark) + 2 :]}"
