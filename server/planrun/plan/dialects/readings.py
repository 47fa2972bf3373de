"""The readings of a plan, by the name that its `reading` key or a run gives."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from planrun.plan.dialects import (
    checklist,
    conductor,
    execplan,
    gsd,
    kiro_openspec,
    labelled_lines,
    one_task,
    plain_headings,
    sections,
    speckit,
    tables,
    taskmaster,
)
from planrun.plan.dialects.outline import Outline
from planrun.plan.markdown.document import Document
from planrun.plan.model import LITERAL


class Reading(NamedTuple):
    read: Callable[[Document], Outline | None] | None
    """None for those that also need the front matter."""
    one: str
    many: str


def labelled_boxes(document: Document) -> Outline | None:
    outline = (
        speckit.recognise(document)
        or execplan.recognise(document)
        or (None if document.literal else conductor.recognise(document))
        or kiro_openspec.recognise(document)
    )
    return outline and replace(outline, reading="boxes")


def plain_boxes(document: Document) -> Outline:
    by_progress = execplan.recognise_by_progress(document)
    if by_progress is None or checklist.has_commands(document):
        return checklist.recognise(document)
    return replace(by_progress, reading="boxes")


def _boxes(document: Document) -> Outline:
    return labelled_boxes(document) or plain_boxes(document)


def whole(document: Document) -> Outline | None:
    return taskmaster.recognise_whole(document) or one_task.recognise(document)


READINGS = {
    "tasks": Reading(sections.recognise_tasks, "task heading", "task headings"),
    "steps": Reading(sections.recognise_steps, "step", "steps"),
    "phases": Reading(sections.recognise_phases, "phase", "phases"),
    "stories": Reading(sections.recognise_stories, "story", "stories"),
    "series": Reading(sections.recognise_series, "heading", "headings in a series"),
    "numbered": Reading(plain_headings.recognise_numbered, "heading", "numbered headings"),
    "headings": Reading(plain_headings.recognise_changes, "heading", "headings"),
    "bold": Reading(labelled_lines.recognise_bold, "bold line", "bold lines"),
    "fence": Reading(labelled_lines.recognise_fenced, "task in a fence", "tasks in a fence"),
    "xml": Reading(gsd.recognise, "XML task", "XML tasks"),
    "table": Reading(tables.recognise, "table row", "table rows"),
    "list": Reading(checklist.recognise_list, "list item", "list items"),
    "boxes": Reading(_boxes, "box", "boxes"),
    "todos": Reading(None, "todo", "todos"),
    "subtasks": Reading(taskmaster.recognise_subtasks, "subtask", "subtasks"),
    "whole": Reading(whole, "task", "tasks"),
    LITERAL: Reading(None, "task", "tasks"),
}


def in_words(outline: Outline) -> str:
    """What a reading has found, such as "2 phases"."""
    count, reading = len(outline.tasks), READINGS[outline.reading]
    return f"one {reading.one}" if count == 1 else f"{count} {reading.many}"
