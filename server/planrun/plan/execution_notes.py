"""Reads `## Execution Notes`, the section that a run writes and that never holds tasks."""

import re
from dataclasses import replace

from planrun.plan.dialects.common.task_words import TASK_HEADING
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document, Heading, LineKind
from planrun.plan.markdown.inline import unescape
from planrun.plan.model import Diagnostic, Notes, Slot

HEADING = "## Execution Notes"
CLOSED_ABOVE = "<!-- planrun closed the block above -->"
"""Marks a closing fence or tag that planrun added, so that it can be removed again."""

_TITLE = late_regex(r"execution notes:?", re.IGNORECASE)


def find_notes(document: Document) -> list[Notes]:
    """Every `## Execution Notes` section. A run writes to the last."""
    return [
        _read(document, heading)
        for heading in document.headings
        if heading.level == 2 and _TITLE.fullmatch(heading.text)
    ]


def _read(document: Document, heading: Heading) -> Notes:
    first = heading.line
    if first > 0 and not document.lines[first - 1]:
        first -= 1
        if first > 1 and document.lines[first - 1] == CLOSED_ABOVE:
            first -= 2
    last = document.last_filled(heading.end_line, _last_line(document, heading))
    bullets = [
        item
        for item in document.items_in(heading.line, last)
        if item.parent is None and not item.quoted and not item.number
    ]
    entries = tuple(
        (item.line, unescape(item.text))
        for item in bullets
        if not item.box and document.last_filled(item.line, item.end_line) == item.line
    )
    slot = Slot(heading.end_line, "- ", padded=True)
    if bullets:
        after = document.last_filled(bullets[-1].line, min(bullets[-1].end_line, last))
        slot = Slot(after, f"{bullets[-1].marker} ")
    filled = sum(1 for line in document.lines[heading.end_line + 1 : last + 1] if line.strip())
    return Notes(first, last, entries, slot, only_entries=filled == len(entries))


def _last_line(document: Document, notes: Heading) -> int:
    """A task that is added at the end of the file ends the notes. Notes on a task do not."""
    tasks = [(each, m[1]) for each in document.headings if (m := TASK_HEADING.match(each.text))]
    known = {(each.level, label) for each, label in tasks if each.line < notes.line}
    levels = {level for level, _ in known}
    for each, label in tasks:
        is_new = each.level in levels and (each.level, label) not in known
        if is_new and notes.line < each.line <= notes.section_end:
            if any(item.box for item in document.items_in(each.line, each.section_end)):
                return each.line - 1
            break
    return notes.section_end


def note_lines(sections: list[Notes]) -> set[int]:
    return {line for notes in sections for line in range(notes.line, notes.end_line + 1)}


def without_notes(document: Document, sections: list[Notes]) -> Document:
    """The document with the notes blanked out, so that no dialect finds tasks in them."""
    if not sections:
        return document
    hidden = note_lines(sections)
    return replace(
        document,
        lines=["" if at in hidden else line for at, line in enumerate(document.lines)],
        kinds=[LineKind.BLANK if at in hidden else kind for at, kind in enumerate(document.kinds)],
        headings=[heading for heading in document.headings if heading.line not in hidden],
        items=[item for item in document.items if item.line not in hidden],
    )


def work_in_notes(document: Document, sections: list[Notes]) -> list[Diagnostic]:
    """Warns of tasks under the notes, where they end up when added at the end of the file."""
    hidden = note_lines(sections)
    lines = [
        heading.line
        for heading in document.headings
        if heading.line in hidden and TASK_HEADING.match(heading.text)
    ] or [
        item.line
        for item in document.items
        if item.line in hidden and item.box and not item.box.ticked
    ]
    message = f"Nothing under `{HEADING}` is run. If this is work, move it above that heading."
    return [Diagnostic(document.span(line), "warning", "task-in-notes", message) for line in lines]
