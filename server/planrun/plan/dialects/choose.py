"""Chooses how a plan is read: as it is told to, or else by where the work is."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace

from planrun.plan.dialects import (
    checklist,
    gsd,
    labelled_lines,
    one_task,
    plain_headings,
    readings,
    sections,
    tables,
    taskmaster,
)
from planrun.plan.dialects.common.captions import items_under
from planrun.plan.dialects.common.headings import not_work_heading
from planrun.plan.dialects.common.section_names import (
    content_at,
    content_of,
    is_beside_work,
    is_criteria,
    is_titled_a_plan,
    opens_with_an_order,
    sections_around,
)
from planrun.plan.dialects.common.task_marks import read_marks
from planrun.plan.dialects.common.task_words import TASK_HEADING
from planrun.plan.dialects.common.trackers import tracker_of
from planrun.plan.dialects.outline import Outline, count_boxes
from planrun.plan.front_matter.model import FrontMatter
from planrun.plan.markdown.document import Document, LineKind
from planrun.plan.model import LITERAL

# Under these, boxes are steps. Under other headings each box is a task, and the heading its group.
_HOLD_STEPS = ("steps", "phases", "stories", "series")
_GROUP_WORD = re.compile(r"\W*+(?:chunk|milestone|stage|part|wave|sprint)\b", re.IGNORECASE)
_CALENDAR = re.compile(r"\b(?:timeline|schedule)\W*+$", re.IGNORECASE)
_TO_DOS = re.compile(r"to-?dos", re.IGNORECASE)
_PLANS_OWN = re.compile(
    r"\W*+(?:success criteria|verification plan|validation (?:loop|gates))\W*+", re.IGNORECASE
)


def recognise(document: Document, front_matter: FrontMatter, reading: str | None) -> Outline:
    """A `reading` that finds nothing gives an outline with no tasks."""
    if reading == LITERAL:
        return replace(_todos(document, front_matter) or _literal(document), reading=LITERAL)
    is_its_own = reading is None or reading == front_matter.reading
    unasked = (_todos(document, front_matter) or _by_content(document)) if is_its_own else None
    if reading is None or (unasked and unasked.reading == reading):
        outline = unasked
    else:
        read = readings.READINGS[reading].read
        outline = read(document) if read else _todos(document, front_matter)
        outline = outline and replace(outline, other=unasked)
    outline = outline or Outline("checklist", [], reading=reading or "boxes")
    read_marks(document, outline)
    return outline


def _todos(document: Document, front_matter: FrontMatter) -> Outline | None:
    if front_matter.tree is None:
        return None
    # It imports yaml, which is slow to load.
    from planrun.plan.dialects import cursor

    return cursor.recognise(document, front_matter)


def _literal(document: Document) -> Outline:
    """Whatever holds the boxes is the work."""
    # Task headings with no box may describe labelled boxes that are listed elsewhere.
    tasks = sections.recognise_tasks(document)
    has_boxes = tasks and count_boxes(document, tasks.tasks)
    if outline := tasks if has_boxes else readings.labelled_boxes(document) or tasks:
        return outline
    stages = sections.recognise_stages(document)
    if stages and not checklist.has_commands(document):
        held, boxes = count_boxes(document, stages.tasks), [i.line for i in document.items if i.box]
        loose = [at for at in _outside(stages, boxes) if not not_work_heading(document, at)]
        if (held or not boxes) and len(loose) <= held:
            return stages
    return readings.plain_boxes(document)


def _by_content(document: Document) -> Outline | None:
    if outline := taskmaster.recognise(document) or one_task.recognise_backlog(document):
        return outline
    headings, xml = sections.recognise_tasks(document), gsd.recognise(document)
    if xml and not (headings and not _outside(headings, [task.line for task in xml.tasks])):
        return xml
    labelled = readings.labelled_boxes(document)
    are_work = labelled and any(content_at(document, t.line) != "criteria" for t in labelled.tasks)
    if headings and count_boxes(document, headings.tasks):
        return headings
    if are_work:
        return labelled
    if headings and (
        len(headings.tasks) > 1 or TASK_HEADING.match(document.lines[headings.tasks[0].line])
    ):
        return headings
    if checklist.has_commands(document):
        return checklist.recognise_steps(document) or readings.plain_boxes(document)
    holder = sections.recognise_stories(document) or sections.recognise_stages(document)
    if holder and _holds_the_boxes(document, holder):
        return holder
    return _weigh(document, labelled or readings.plain_boxes(document))


def _holds_the_boxes(document: Document, outline: Outline) -> bool:
    lines = [item.line for item in document.items if item.box]
    loose = _outside(outline, lines)
    is_listed = any(_TO_DOS.fullmatch(heading.text) for heading in document.headings)
    return (
        len(loose) < len(lines)
        and not is_listed
        and all(content_at(document, at) in ("criteria", "beside") for at in loose)
    )


def _weigh(document: Document, boxes: Outline) -> Outline | None:
    """Chooses between the boxes and the work that the text describes, and names the loser."""
    found: list[Outline | None] = [*_described(document), None, None]
    first, second = found[:2]
    if first and _leaves_out_the_work(document, first):
        first, second = None, first
    described = first or one_task.recognise(document)
    if described is None or (boxes.tasks and _boxes_are_the_work(document, boxes, described)):
        other = _beside_boxes(first, boxes) or _with_criteria(document, boxes)
        return replace(boxes, other=other) if boxes.tasks else None
    holds_the_boxes = described.reading in _HOLD_STEPS and count_boxes(document, described.tasks)
    is_a_guess = _is_a_guess(document, described)
    second = second or (one_task.recognise(document) if first and is_a_guess else None)
    is_sure = described.recognisable or (_reads_as_a_plan(document) and not is_a_guess)
    return replace(
        described,
        other=None if holds_the_boxes else _rival(described, second, boxes),
        recognisable=is_sure,
        shows_work=is_sure or not is_a_guess or is_titled_a_plan(document),
    )


def _leaves_out_the_work(document: Document, outline: Outline) -> bool:
    """Whether these are only a few numbered findings or topics, in a file that asks for more."""
    if len(outline.tasks) == 1 and outline.reading in ("steps", "phases"):
        is_little = 4 * sections.extent(outline.tasks) < len(document.lines)
        return is_little and not count_boxes(document, outline.tasks)
    if outline.reading not in ("series", "numbered") or _is_in_work(document, outline):
        return False
    first, last = outline.tasks[0].line, outline.tasks[-1].end_line
    apart = (h for h in document.headings if h.line > last or h.section_end < first)
    asks_more = any(
        content_of(h.text) == "work" and opens_with_an_order(document, h) for h in apart
    )
    is_little = 2 * sections.extent(outline.tasks) < len(document.lines)
    return asks_more or (is_little and _is_a_guess(document, outline))


def _with_criteria(document: Document, boxes: Outline) -> Outline | None:
    """The checklist with its criteria as tasks, if it has open ones that it leaves out."""
    lines = [item.line for item in document.items if item.box and not item.box.ticked]
    if boxes.dialect != "checklist" or not _outside(boxes, lines):
        return None
    every = checklist.recognise(replace(document, literal=True))
    return replace(every, reading=LITERAL) if len(every.tasks) > len(boxes.tasks) else None


def _described(document: Document) -> Iterator[Outline]:
    """The readings that need no box, likeliest first."""
    stages, table = sections.recognise_stages(document), tables.recognise(document)
    # A table within the phases holds their tasks. One beside them sums them up.
    in_stages = (
        stages and table and len(_outside(stages, [t.line for t in table.tasks])) < len(table.tasks)
    )
    is_alone = stages and len(stages.tasks) == 1 and not count_boxes(document, stages.tasks)
    around = sections_around(document, stages.tasks[0].line) if stages else ()
    is_a_calendar = any(_CALENDAR.search(heading.text) for heading in around)
    numbered = plain_headings.recognise_numbered(document)
    series = sections.recognise_series(document)
    in_work = [each for each in (series, numbered) if each and _is_in_work(document, each)]
    in_work.sort(key=lambda each: -sections.extent(each.tasks))
    found = (
        sections.recognise_stories(document),
        table if in_stages or (table and table.recognisable and not stages) else None,
        None if is_alone or (in_work and is_a_calendar) else stages,
        labelled_lines.recognise_fenced(document),
        checklist.recognise_steps(document),
        *in_work,
        labelled_lines.recognise_bold(document),
        table,
        plain_headings.recognise_changes(document),
        series,
        numbered,
        checklist.recognise_list(document),
        stages,
        sections.recognise_steps(document),
        sections.recognise_phases(document),
        sections.recognise_tasks(document),
    )
    yield from {each.reading: each for each in found if each}.values()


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
    loose, tasks = _outside(described, work), described.tasks
    # Cursor's list of the whole plan's to-dos stands within its last section.
    lists = (h for h in document.headings if _TO_DOS.fullmatch(h.text))
    if work and any(h.line < work[0] and work[-1] <= h.section_end for h in lists):
        return True
    # Boxes that only follow the work, under a heading in any language, are its criteria.
    follow = len(tasks) > 1 and not _is_a_guess(document, described)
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
    prose = (at for at in _outside(boxes, list(text)) if not is_criteria(document.lines[at]))
    return any(content_at(document, at) != "criteria" for at in prose)


def _outside(outline: Outline, lines: list[int]) -> list[int]:
    """The lines that none of the outline's tasks holds."""
    starts = [task.line for task in outline.tasks]
    holders = ((at, bisect_right(starts, at) - 1) for at in lines)
    return [at for at, index in holders if index < 0 or at > outline.tasks[index].end_line]


def _is_in_work(document: Document, outline: Outline) -> bool:
    around = list(sections_around(document, outline.tasks[0].line))
    return any(content_of(heading.text) == "work" for heading in around[1:])


def _is_a_guess(document: Document, outline: Outline) -> bool:
    """Whether nothing but their form says that these tasks are work."""
    if outline.reading == "whole":
        contents = {content_of(heading.text) for heading in document.headings[1:]}
        return "work" not in contents or not (is_titled_a_plan(document) or "criteria" in contents)
    is_loose = outline.reading in ("series", "numbered") and not _is_in_work(document, outline)
    return is_loose and not (is_titled_a_plan(document) or _reads_as_a_plan(document))


def _reads_as_a_plan(document: Document) -> bool:
    """Whether it has a plan's title or sections, as a tutorial with steps has not."""
    names = [heading.text[:60] for heading in document.headings]
    has_both = "Context" in names and any(is_criteria(n) and "Verif" in n for n in names)
    return is_titled_a_plan(document) or has_both or any(map(_PLANS_OWN.fullmatch, names))
