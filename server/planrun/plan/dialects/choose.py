"""Chooses how a plan is read: as it is told to, or else by where the work is."""

from dataclasses import replace

from planrun.plan.dialects import (
    checklist,
    gsd,
    one_task,
    readings,
    sections,
    taskmaster,
)
from planrun.plan.dialects.boxes_or_prose import holds_the_boxes, weigh
from planrun.plan.dialects.common.headings import not_work_heading
from planrun.plan.dialects.common.section_names import (
    content_at,
)
from planrun.plan.dialects.common.task_marks import read_marks
from planrun.plan.dialects.common.task_words import TASK_HEADING
from planrun.plan.dialects.outline import Outline, count_boxes, outside
from planrun.plan.front_matter.model import FrontMatter
from planrun.plan.markdown.document import Document
from planrun.plan.model import LITERAL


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
        loose = [at for at in outside(stages, boxes) if not not_work_heading(document, at)]
        if (held or not boxes) and len(loose) <= held:
            return stages
    return readings.plain_boxes(document)


def _by_content(document: Document) -> Outline | None:
    if outline := taskmaster.recognise(document) or one_task.recognise_backlog(document):
        return outline
    headings, xml = sections.recognise_tasks(document), gsd.recognise(document)
    if xml and not (headings and not outside(headings, [task.line for task in xml.tasks])):
        return xml
    if headings and any(any(document.boxes_in(t.line, t.end_line)) for t in headings.tasks):
        return headings
    labelled = readings.labelled_boxes(document)
    if labelled and any(content_at(document, t.line) != "criteria" for t in labelled.tasks):
        return labelled
    if headings and (
        len(headings.tasks) > 1 or TASK_HEADING.match(document.lines[headings.tasks[0].line])
    ):
        return headings
    if checklist.has_commands(document):
        return checklist.recognise_steps(document) or readings.plain_boxes(document)
    holder = sections.recognise_stories(document) or sections.recognise_stages(document)
    if holder and holds_the_boxes(document, holder):
        return holder
    return weigh(document, labelled or readings.plain_boxes(document))
