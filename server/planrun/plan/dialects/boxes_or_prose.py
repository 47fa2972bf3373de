"""Decides whether a plan's boxes are its work, or only the criteria of work that it describes."""

import re
from bisect import bisect_right
from dataclasses import replace

from planrun.plan.dialects import (
    checklist,
    one_task,
)
from planrun.plan.dialects.common.captions import items_under
from planrun.plan.dialects.common.section_names import (
    content_at,
    content_of,
    is_beside_work,
    is_criteria,
    is_titled_a_plan,
    sections_around,
)
from planrun.plan.dialects.common.trackers import tracker_of
from planrun.plan.dialects.described_work import (
    described_work,
    is_a_guess,
    leaves_out_the_work,
    reads_as_a_plan,
)
from planrun.plan.dialects.outline import Outline, count_boxes, outside
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document, LineKind
from planrun.plan.model import LITERAL

# Under these, boxes are steps. Under other headings each box is a task, and the heading its group.
_HOLD_STEPS = ("steps", "phases", "stories", "series")
_GROUP_WORD = late_regex(r"\W*+(?:chunk|milestone|stage|part|wave|sprint)\b", re.IGNORECASE)
_TO_DOS = late_regex(r"to-?dos", re.IGNORECASE)


def holds_the_boxes(document: Document, outline: Outline) -> bool:
    lines = [item.line for item in document.items if item.box]
    loose = outside(outline, lines)
    is_listed = any(_TO_DOS.fullmatch(heading.text) for heading in document.headings)
    return (
        len(loose) < len(lines)
        and not is_listed
        and all(content_at(document, at) in ("criteria", "beside") for at in loose)
    )


def weigh(document: Document, boxes: Outline) -> Outline | None:
    """Chooses between the boxes and the work that the text describes, and names the loser."""
    found: list[Outline | None] = [*described_work(document), None, None]
    first, second = found[:2]
    if first and leaves_out_the_work(document, first):
        first, second = None, first
    described = first or one_task.recognise(document)
    if described is None or (boxes.tasks and _boxes_are_the_work(document, boxes, described)):
        other = _beside_boxes(first, boxes) or _with_criteria(document, boxes)
        return replace(boxes, other=other) if boxes.tasks else None
    has_steps = described.reading in _HOLD_STEPS and count_boxes(document, described.tasks)
    guessed = is_a_guess(document, described)
    second = second or (one_task.recognise(document) if first and guessed else None)
    is_sure = described.recognisable or (reads_as_a_plan(document) and not guessed)
    return replace(
        described,
        other=None if has_steps else _rival(described, second, boxes),
        recognisable=is_sure,
        shows_work=is_sure or not guessed or is_titled_a_plan(document),
    )


def _with_criteria(document: Document, boxes: Outline) -> Outline | None:
    """The checklist with its criteria as tasks, if it has open ones that it leaves out."""
    lines = [item.line for item in document.items if item.box and not item.box.ticked]
    if boxes.dialect != "checklist" or not outside(boxes, lines):
        return None
    every = checklist.recognise(replace(document, literal=True))
    return replace(every, reading=LITERAL) if len(every.tasks) > len(boxes.tasks) else None


def _rival(taken: Outline, second: Outline | None, boxes: Outline) -> Outline | None:
    starts = [task.line for task in taken.tasks]
    is_one = second and len(second.tasks) == 1 and second.reading != "whole"
    rivals = (each for each in (boxes, None if is_one else second) if each and each.tasks)
    return next((each for each in rivals if not {t.line for t in each.tasks} <= {*starts}), None)


def _beside_boxes(described: Outline | None, boxes: Outline) -> Outline | None:
    """`described`, if it has work that no box stands for."""
    if described is None or described.reading == "list":
        return None
    starts = [task.line for task in boxes.tasks]
    bare = (
        t
        for t in described.tasks
        if bisect_right(starts, t.line) == bisect_right(starts, t.end_line)
    )
    return described if len(described.tasks) > 1 and any(bare) else None


def _boxes_are_the_work(document: Document, boxes: Outline, described: Outline) -> bool:
    last = len(document.lines) - 1
    beside = items_under(document, is_beside_work, 0, last)
    work = [task.line for task in boxes.tasks if task.line not in beside]
    if described.reading == "whole":
        return bool(work) or not _describes_work(document, boxes)
    if described.reading == "list":
        is_steps = checklist.recognise_steps(document) is not None
        unboxed = sum(1 for task in described.tasks if task.item and not task.item.box)
        return not unboxed or (not is_steps and bool(work))
    tracked = {mark.span.line for mark in tracker_of(document, described.tasks)}
    work = [at for at in work if at not in tracked]
    loose, tasks = outside(described, work), described.tasks
    # Cursor's list of the whole plan's to-dos stands within its last section.
    lists = (h for h in document.headings if _TO_DOS.fullmatch(h.text))
    if work and any(h.line < work[0] and work[-1] <= h.section_end for h in lists):
        return True
    # Boxes that only follow the work, under a heading in any language, are its criteria.
    follow = len(tasks) > 1 and not is_a_guess(document, described)
    follow = follow and all(
        at > tasks[-1].end_line and not _lists_work(document, at) for at in loose
    )
    if described.reading in _HOLD_STEPS and not _GROUP_WORD.match(document.lines[tasks[0].line]):
        return len(loose) > count_boxes(document, tasks) and not follow
    starts = [task.line for task in tasks]
    holders = {bisect_right(starts, at) for at in {*work}.difference(loose)}
    return 2 * len(holders) >= len(tasks) or (bool(loose) and not follow)


def _lists_work(document: Document, line: int) -> bool:
    is_a_checklist = any("checklist" in h.text.lower() for h in sections_around(document, line))
    return content_at(document, line) == "work" and not is_a_checklist


def _describes_work(document: Document, boxes: Outline) -> bool:
    """Whether a file whose boxes are all criteria or the like says anywhere else what to do."""
    criteria = items_under(document, is_criteria, 0, len(document.lines) - 1)
    if not all(task.line in criteria for task in boxes.tasks):
        return any(content_of(heading.text) == "work" for heading in document.headings[1:])
    text = (at for at, kind in enumerate(document.kinds) if kind in (LineKind.TEXT, LineKind.CODE))
    prose = (at for at in outside(boxes, list(text)) if not is_criteria(document.lines[at]))
    return any(content_at(document, at) != "criteria" for at in prose)
