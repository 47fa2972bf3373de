"""A task is a row of a table, and a status column stands for its box."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from planrun.plan.attributes.inline import without_inline
from planrun.plan.dialects.common.entries import BOX, Title, entry_outline
from planrun.plan.dialects.common.expected_failures import mark_test_first
from planrun.plan.dialects.common.headings import heading_groups
from planrun.plan.dialects.common.section_names import content_at
from planrun.plan.dialects.common.statuses import WAS, Status, any_status, status_at
from planrun.plan.dialects.outline import Outline, TaskOutline
from planrun.plan.late_regex import late_regex
from planrun.plan.limits import check_task_count
from planrun.plan.markdown.document import Document, LineKind
from planrun.plan.markdown.inline import without_bold
from planrun.plan.model import Box, Diagnostic

_DELIMITER = late_regex(r"\s*+\|?(?>(?:\s*+:?-++:?\s*+\|)+)(?:\s*+:?-++:?)?\s*+")
_CELL = late_regex(r"(?>(?:\\.?|[^|\\])*)")
_ID = late_regex(r"(?:[A-Za-z]{1,8}[ -]?)?\d++(?>(?:[.-]\d++)*)[a-z]?")
_TASK_ID = late_regex(r"(?:task[ -]?|T-?)\d", re.IGNORECASE)
_TASK = late_regex(
    r"tasks?(?: \w++)?|steps?|to.?do|action(?: item)?|work(?: item)?|story"
    r"|tarea|tarefa|tâche|aufgabe|задача|任务|任務|タスク|작업"
)
_TITLE = late_regex(
    r"title|name|description|summary|what|change|item|descrip\w++|описание|内容|描述"
)
_STATUS = late_regex(r"status|state|progress|estado|statut|статус|状态|状態|ステータス|상태")
_TICK = late_regex(r"(?:done|completed?|[✅✓✔☑]\ufe0f?)\??")
_TOTAL = late_regex(r"(?:sub)?totals?\W*+", re.IGNORECASE)
_A_PERSONS = late_regex(
    r"(?:owner|who|assignee|agent|type): \W*+(?:human|user|manual|me)\W*+", re.I
)
_MAX_COLUMNS = 50
_NO = ("", "-", "—", "n", "no", "false")
# The last is how a tick is saved in a file that is not Unicode.
_YES = ("x", "y", "yes", "true", "&#9989;")


class _Table(NamedTuple):
    headers: list[str]
    rows: list[tuple[int, list[tuple[int, int]]]]
    """Each row's line, and the columns between which each of its cells stands."""


class _Columns(NamedTuple):
    label: int | None
    title: int
    status: int | None


def recognise(document: Document) -> Outline | None:
    tables = [(t, columns) for t in _tables(document) if (columns := _columns(document, t))]
    check_task_count([line for table, _ in tables for line, _ in table.rows])
    rows = [(columns.status, [*_rows(document, table, columns)]) for table, columns in tables]
    tracked = {task.label for status, each in rows if status is not None for task in each}
    # A table with no status that has no ids of its own sums up those that have one.
    tasks = [
        task
        for status, each in rows
        if status is not None
        or not tracked
        or tracked.union([None]).isdisjoint(t.label for t in each)
        for task in each
    ]
    if not tasks:
        return None
    for task in tasks:
        heading = document.heading_above(task.line)
        task.stage = heading.line if heading else -1
    mark_test_first(document, tasks)
    groups = heading_groups(document, tasks, any_heading=True)
    has_ids = any(_TASK_ID.match(task.label or "") for task in tasks)
    recognisable = has_ids and bool(tracked)
    return Outline("table", tasks, recognisable, groups, reading="table")


def _tables(document: Document) -> Iterator[_Table]:
    lines = document.lines
    for at, line in enumerate(lines):
        if not (at and "|" in line and _DELIMITER.fullmatch(line) and _is_row(document, at - 1)):
            continue
        end = next((n for n in range(at + 1, len(lines)) if not _is_row(document, n)), len(lines))
        headers = [without_bold(lines[at - 1][a:b]) for a, b in _cells(lines[at - 1])]
        rows = ((row, _cells(lines[row])) for row in range(at + 1, end))
        yield _Table(headers, list(rows))


def _is_row(document: Document, line: int) -> bool:
    text = document.lines[line]
    return document.kinds[line] is LineKind.TEXT and "|" in text and not _DELIMITER.fullmatch(text)


def _cells(line: str) -> list[tuple[int, int]]:
    at = line.index("|") + 1 if line.lstrip().startswith("|") else 0
    cells: list[tuple[int, int]] = []
    end = len(line.rstrip())
    while at < end and len(cells) < _MAX_COLUMNS and (cell := _CELL.match(line, at)):
        cells.append(cell.span())
        at = cell.end() + 1
    return cells


def _columns(document: Document, table: _Table) -> _Columns | None:
    """None unless the table lists tasks."""
    if not table.rows or (content := content_at(document, table.rows[0][0])) in (
        "criteria",
        "beside",
    ):
        return None
    headers = [header.lower() for header in table.headers]

    def named(name: re.Pattern[str]) -> list[int]:
        return [at for at, header in enumerate(headers) if name.fullmatch(header)]

    def mostly(form: re.Pattern[str]) -> list[int]:
        texts = [
            [without_bold(document.lines[n][a:b]).strip("~") for a, b in row]
            for n, row in table.rows[:50]
        ]
        counts = (
            sum(bool(form.fullmatch("".join(row[at : at + 1]))) for row in texts)
            for at in range(len(headers))
        )
        return [at for at, count in enumerate(counts) if 2 * count >= len(texts)]

    label = next((at for at in mostly(_ID) if at < 2), None)
    status = next(iter([*named(_STATUS), *named(_TICK), *mostly(BOX)]), None)
    title = next((at for at in (*named(_TASK), *named(_TITLE)) if at != label), None)
    line, cells = table.rows[0]
    first_id = (
        document.lines[line][slice(*cells[label])] if label is not None and cells[label:] else ""
    )
    has_ids = bool(_TASK_ID.search(first_id))
    is_numbered_work = label is not None and content == "work"
    signs = [has_ids or bool(named(_TASK)), status is not None, has_ids or is_numbered_work]
    return _Columns(label, title, status) if title is not None and sum(signs) > 1 else None


def _rows(document: Document, table: _Table, columns: _Columns) -> Iterator[TaskOutline]:
    rows = [(line, cells) for line, cells in table.rows if len(cells) > columns.title]
    at = columns.status
    statuses = {
        n: _status(document, n, *cells[at]) for n, cells in rows if at is not None and cells[at:]
    }
    done = next((each.text for each in statuses.values() if each.state == "done"), "")
    if at is not None and not _STATUS.fullmatch(table.headers[at].lower()):
        done = done or "✅"
    for line, cells in rows:
        written = document.lines[line]
        start, end = cells[columns.title]
        cell = written[start:end]
        title = Title(document, line, end - len(cell.lstrip()), start + len(cell.rstrip()))
        texts = [
            title.text if n == columns.title else written[a:b].strip()
            for n, (a, b) in enumerate(cells)
        ]
        label = without_bold(texts[columns.label]).strip("~") if columns.label is not None else ""
        if not title.text or (not _ID.fullmatch(label) and _TOTAL.fullmatch(title.text)):
            continue
        said = [
            f"{header}: {without_inline(text)}"
            for n, (header, text) in enumerate(zip(table.headers, texts, strict=False))
            if text and n != at and header.lower() != "date"
        ]
        status = statuses.get(line)
        box = _box(document, status, title.text, done) if status else None
        label_or_none = label if _ID.fullmatch(label) else None
        task = entry_outline(
            title, label_or_none, title.text, range(line, line + 1), "\n".join(said), box
        )
        task.cancelled += status.uncancel() if status else ()
        task.manual = any(map(_A_PERSONS.fullmatch, said))
        if status and task.entry and _is_unknown(document, status):
            message = "This status is read as open. Write `Done` or `Cancelled` if it is not."
            task.entry.attributes.diagnostics.append(
                Diagnostic(status.span, "warning", "unknown-mark", message)
            )
        yield task


def _status(document: Document, line: int, start: int, end: int) -> Status:
    status = any_status(document, line, start, end)
    if not status.text:
        return Status(document.span(line, start, end), "open", "")
    is_ticked = status.text.lower() in (*_YES, "[x]")
    return status._replace(state="done") if is_ticked else status


def _box(document: Document, status: Status, title: str, done: str) -> Box:
    if BOX.fullmatch(status.text):
        return Box(status.span, status.state == "done", title)
    if not status.text:
        return Box(status.span, False, title, words=(f" {done or 'Done'} ", " "))
    if status.text.lower() in ("no", "n", "false") and done in ("", "✅"):
        done = "Yes"
    if status.state == "open" and not _is_bare(document, status):
        return Box(status.span, False, title, words=(f"{done or 'Done'} {WAS}{status.text})", ""))
    return status.box(title, done, reopened="" if any(map(str.isalpha, status.text)) else " ")


def _opening(document: Document, status: Status) -> Status | None:
    line, start, end = status.span.line, status.span.column, status.span.end_column
    return status_at(document, line, start, end, any_remark=True)


def _is_bare(document: Document, status: Status) -> bool:
    """Whether the cell holds no words that a tick would lose."""
    text, known = status.text.strip("*_`"), _opening(document, status)
    return (
        text.lower() in _NO or BOX.fullmatch(text) is not None or bool(known and known.text == text)
    )


def _is_unknown(document: Document, status: Status) -> bool:
    return status.state == "open" and not (_is_bare(document, status) or _opening(document, status))
