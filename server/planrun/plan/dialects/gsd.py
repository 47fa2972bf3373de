"""GSD: a task is a `<task>` element, and a checkpoint among them waits for a person."""

import re
from collections.abc import Iterator
from html import unescape
from itertools import takewhile
from textwrap import dedent

from planrun.plan.attributes.files import paths_in
from planrun.plan.dialects.common import task_words
from planrun.plan.dialects.common.entries import Title, entry_outline, text_of
from planrun.plan.dialects.common.expected_failures import mark_test_first
from planrun.plan.dialects.common.statuses import status_at
from planrun.plan.dialects.outline import Outline, TaskOutline
from planrun.plan.late_regex import late_regex
from planrun.plan.limits import check_task_count
from planrun.plan.markdown.document import Document

_OPENING = late_regex(r"\s*+<task(?:\s[^<>]*+)?(?:>|$)")
_ITS_OWN = late_regex(r"<tasks>|<name>|<action>|\btype=")
_NAME = late_regex(r"<(name|title|n)>\s*+(.*?)(?:(?<!\\)</\1>|$)")
_CHECKPOINT = late_regex(r"""\b(?:type=["']?(?:checkpoint|manual|human)|gate=["']?blocking)""")
_STATUS = late_regex(r"""\bstatus=["']([^"']*+)""")
# What names a task that has no `<name>`, and the words to put before that.
_SAYS_WHAT = {"decision": "Decide: ", "what-built": "Verify: ", "action": "", "how-to-verify": ""}


def recognise(document: Document) -> Outline | None:
    extents = list(_extents(document))
    check_task_count([lines[0] for lines in extents])
    tasks = [_outline(document, lines) for lines in extents]
    # A plan for a prompt may quote such a tag.
    if not any(
        _ITS_OWN.search(line)
        for lines in extents
        for line in document.lines[max(0, lines[0] - 2) : lines.stop]
    ):
        return None
    mark_test_first(document, tasks)
    title = _first_words("\n".join(document.lines[: tasks[0].line]), "objective")
    return Outline("gsd", tasks, recognisable=True, title=title, reading="xml")


def _extents(document: Document) -> Iterator[range]:
    """The lines of each task. One in a fence is a sample, unless an earlier task left that open."""
    tags = [
        (at, line) for at, line in enumerate(document.lines) if "<task" in line or "</task" in line
    ]
    fence_of = {at: f.line for f in document.fences.values() for at in f.body} if tags else {}
    first: int | None = None
    ended = -1
    for at, line in tags:
        opens = _OPENING.match(line) and fence_of.get(at, -1) <= max(
            ended, -1 if first is None else first
        )
        if first is not None and (opens or "</tasks>" in line) and "</task>" not in line:
            yield range(first, document.last_filled(first, at - 1) + 1)
            first, ended = None, at - 1
        if opens and first is None:
            first = at
        if (
            first is not None
            and "</task>" in line
            and "<task " not in line.rpartition("</task>")[2]
        ):
            yield range(first, at + 1)
            first, ended = None, at
    if first is not None:
        yield range(first, document.last_filled(first, len(document.lines) - 1) + 1)


def _outline(document: Document, lines: range) -> TaskOutline:
    tag = _OPENING.match(document.lines[lines[0]])
    assert tag is not None
    head = takewhile(lambda at: "<option" not in document.lines[at], lines[:4])
    names = ((at, _NAME.search(document.lines[at])) for at in head)
    at, name = next(((at, name) for at, name in names if name), (lines[0], None))
    after_tag = (tag.end(), tag.end() + len(tag.string[tag.end() :].partition("<")[0].rstrip()))
    named = name and (name.start(2), name.start(2) + len(name[2].rstrip()))
    title = Title(document, at, *(named or after_tag))
    text = dedent(text_of(title, lines))
    labelled = task_words.reader("tasks", literal=False)(title.text)
    said = labelled.title if labelled else title.text
    told = (verb + words for key, verb in _SAYS_WHAT.items() if (words := _first_words(text, key)))
    said = said or next(told, "Task")
    written = _STATUS.search(tag[0])
    status = written and status_at(document, lines[0], *written.span(1))
    if status:
        text = _STATUS.sub('status="open', text, 1)
    box = status.box(said) if status else None
    task = entry_outline(title, labelled and labelled.label, unescape(said), lines, text, box)
    task.cancelled += status.uncancel() if status else ()
    task.blocks = _CHECKPOINT.search(text.partition(">")[0]) is not None
    if files := re.search(r"<files>([^<]*+)", text):
        task.files = tuple(
            path for line in files[1].splitlines() for path in paths_in(line.strip(" -"))
        )
    return task


def _first_words(text: str, element: str) -> str:
    found = re.search(rf"<{element}>\s*+([^\n<]*+)", text)
    return found[1].strip() if found else ""
