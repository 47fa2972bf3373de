"""A task starts at a line that is no heading: `Task 2:` in a PRP's fence, or `**Step 2:**`."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from planrun.plan.attributes.inline import without_inline
from planrun.plan.dialects.common import task_words
from planrun.plan.dialects.common.entries import Title, entry_outline, text_of
from planrun.plan.dialects.common.expected_failures import mark_test_first
from planrun.plan.dialects.common.section_names import content_at
from planrun.plan.dialects.common.task_words import Labelled
from planrun.plan.dialects.outline import (
    Outline,
    TaskOutline,
    drop_repeated_labels,
    heading_outline,
)
from planrun.plan.late_regex import late_regex
from planrun.plan.limits import check_task_count
from planrun.plan.markdown.document import Document, Heading, LineKind
from planrun.plan.markdown.inline import without_bold

_IN_A_FENCE = late_regex(r" {0,2}(?:- )?(?=(?:\[[ xX]\] )?(?:~~)?[^\W\d]++[ _]\d)")
_HOLDS_TASKS = ("", "yaml", "yml", "text", "txt", "plaintext")


def recognise_fenced(document: Document) -> Outline | None:
    """A fence that starts the numbers again in the same section has details of the same tasks."""
    tasks: list[TaskOutline] = []
    names: list[Labelled] = []
    for fence in document.fences.values():
        if fence.info.lower() not in _HOLDS_TASKS or content_at(document, fence.line) != "work":
            continue
        found = list(_entries(document, fence.body))
        if tasks and document.heading_above(fence.line) is not document.heading_above(
            tasks[-1].line
        ):
            names = []
        if not found or (names and not task_words.rises([*names, *(name for _, name in found)])):
            continue
        check_task_count([title.line for title, _ in found])
        for (title, name), following in zip_longest(found, found[1:]):
            last = following[0].line - 1 if following else fence.body[-1]
            lines = range(title.line, document.last_filled(title.line, last) + 1)
            below = (document.lines[at].strip(" -:") for at in lines[1:])
            said = name.title.rstrip(": ") or next(filter(None, below), "")
            tasks.append(entry_outline(title, name.label, said, lines, text_of(title, lines)))
            names.append(name)
    drop_repeated_labels(tasks)
    mark_test_first(document, tasks)
    return Outline("prp", tasks, reading="fence") if len(tasks) > 1 else None


def _entries(document: Document, lines: range) -> Iterator[tuple[Title, Labelled]]:
    readers = [task_words.reader(kind, literal=False) for kind in ("tasks", "steps")]
    for at in lines:
        if opening := _IN_A_FENCE.match(document.lines[at]):
            title = Title(document, at, opening.end(), len(document.lines[at].rstrip()))
            text = re.sub(r"^([^\W\d_]++)_", r"\1 ", without_inline(title.text))
            if name := readers[0](text) or (readers[1:] and readers[1](text)):
                readers = readers[:1] if name.word == "tasks" else readers
                yield title, name


def recognise_bold(document: Document) -> Outline | None:
    """Lines that stand in for headings. Each task ends at the next, or with its section."""
    bold = [
        (at, without_bold(line))
        for at, line in enumerate(document.lines)
        if line.startswith("**") and document.kinds[at] is LineKind.TEXT
    ]
    for kind in ("tasks", "phases", "steps"):
        read = task_words.reader(kind, literal=False)
        named = ((at, read(text)) for at, text in bold)
        found = [(at, n) for at, n in named if n and content_at(document, at) in ("work", "other")]
        if task_words.rises([name for _, name in found]):
            break
    else:
        return None
    check_task_count([at for at, _ in found])
    tasks = []
    for (at, name), following in zip_longest(found, found[1:]):
        stop = following[0] if following else len(document.lines)
        level = max(2, above.level if (above := document.heading_above(at)) else 0)
        headings = (
            document.heading_above(line)
            for line in range(at, stop)
            if document.kinds[line] is LineKind.HEADING
        )
        last = next((h.line for h in headings if h and h.level <= level), stop) - 1
        stand_in = Heading(at, at, 0, "", last)
        tasks.append(heading_outline(document, stand_in, name.label, name.title, last, name.column))
        tasks[-1].inferred = True
    return Outline("sections", tasks, reading="bold")
