"""The whole file is one task: a Backlog.md task, or any file that has no parts."""

import re
from itertools import takewhile

from planrun.plan.attributes.syntax import read_labelled
from planrun.plan.dialects.common.captions import items_under
from planrun.plan.dialects.common.section_names import is_beside_work
from planrun.plan.dialects.common.statuses import any_status, status_at
from planrun.plan.dialects.outline import Outline, TaskOutline
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document, LineKind
from planrun.plan.markdown.inline import without_bold

_FIELD = late_regex(r"(\w++):[ \t]*+")
_BACKLOG_ID = late_regex(r"(?!doc|decision|adr|rfc)[a-z]++-\d++(?>(?:\.\d++)*)", re.IGNORECASE)
_BACKLOG_KEYS = frozenset(["assignee", "labels", "created_date", "dependencies"])
_MAX_TITLE = 100


def recognise(document: Document) -> Outline | None:
    if backlog := recognise_backlog(document):
        return backlog
    fields = _fields(document)
    task = whole_file(document, None, _value(document, fields, "title"))
    if task and "status" in fields and (status := status_at(document, *fields["status"])):
        task.status, task.cancelled = status.box(task.title), status.uncancel()
    return Outline("document", [task], reading="whole") if task else None


def recognise_backlog(document: Document) -> Outline | None:
    fields = _fields(document)
    label, title = (_value(document, fields, key) for key in ("id", "title"))
    if not (_BACKLOG_ID.fullmatch(label) and title and _value(document, fields, "status")):
        return None
    if not (label.lower().startswith("task") or _BACKLOG_KEYS.intersection(fields)):
        return None
    if (task := whole_file(document, label, title)) is None:
        return None
    status = any_status(document, *fields["status"])
    task.status, task.cancelled = status.box(title, "Done", "To Do"), status.uncancel("To Do")
    task.label_span = document.span(*fields["id"])
    return Outline("backlog", [task], recognisable=True, title=title, reading="whole")


def whole_file(document: Document, label: str | None, title: str) -> TaskOutline | None:
    """All below the front matter, as a task whose criteria are not its steps. None if empty."""
    first = document.kinds.count(LineKind.FRONT_MATTER)
    filled = document.next_filled(first - 1, len(document.lines) - 1)
    if filled is None:
        return None
    last = document.last_filled(filled, len(document.lines) - 1)
    heading = document.heading_above(filled)
    top = next((h for h in document.headings if h.level == 1), heading)
    opening = top.text if top else _first_words(document, range(filled, last + 1))
    title = title or without_bold(opening.strip())[:_MAX_TITLE]
    # With no heading to stand below, its attributes come first of all.
    line, title_end = (filled, heading.end_line) if heading else (first, first - 1)
    task = TaskOutline(label, document.span(filled), title, line, title_end, last, inferred=True)
    quoted = (item.line for item in document.items if item.quoted)
    task.criteria = frozenset(items_under(document, is_beside_work, line, last)).union(quoted)
    return task


def _first_words(document: Document, lines: range) -> str:
    for at in lines:
        label, item = read_labelled(document, at), document.item_at.get(at)
        if document.kinds[at] is not LineKind.BLANK and not (label and label.name):
            return item.text if item else document.lines[at]
    return ""


def _fields(document: Document) -> dict[str, tuple[int, int]]:
    """The line and column of each value in the front matter. Backlog.md's is often invalid YAML."""
    lines = document.lines[: document.kinds.count(LineKind.FRONT_MATTER)]
    return {m[1]: (at, m.end()) for at, line in enumerate(lines) if (m := _FIELD.match(line))}


def _value(document: Document, fields: dict[str, tuple[int, int]], key: str) -> str:
    if key not in fields:
        return ""
    line, column = fields[key]
    value = document.lines[line][column:].strip(" \"'")
    if value in (">", ">-", "|", "|-"):
        below = takewhile(lambda text: text.startswith(" "), document.lines[line + 1 :])
        return " ".join(map(str.strip, below))
    return value
