"""A list or table that tracks the plan's sections, with a box or a status for each of them."""

from collections import defaultdict
from collections.abc import Iterator

from planrun.plan.dialects.common.statuses import Status, status_at
from planrun.plan.dialects.outline import TaskOutline
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document, LineKind
from planrun.plan.model import Box
from planrun.plan.similarity import words

_BOX_CELL = late_regex(r"(?<=\|)\s*+(\[[ xX]\])\s*+(?=\|)")
_CELL = late_regex(r"(?<=\|)[^|]{1,40}+(?=\|)")

Tracked = Box | Status


def tracker_of(document: Document, tasks: list[TaskOutline]) -> list[Tracked]:
    """For each task, the mark of the one line that names it. Empty unless all have such a line."""
    if len(tasks) < 2 or any(task.item or task.entry for task in tasks):
        return []
    if any(any(document.boxes_in(task.line, task.end_line)) for task in tasks):
        return []
    by_section: dict[int, list[tuple[int, Tracked]]] = defaultdict(list)
    for line, mark in _marks(document, tasks):
        heading = document.heading_above(line)
        by_section[heading.line if heading else -1].append((line, mark))
    for marks in (each for each in by_section.values() if len(each) == len(tasks)):
        if all(_names(document, line, task) for (line, _), task in zip(marks, tasks, strict=True)):
            return [mark for _, mark in marks]
    return []


def _marks(document: Document, tasks: list[TaskOutline]) -> Iterator[tuple[int, Tracked]]:
    starts, stops = (
        [0, *(t.end_line + 1 for t in tasks)],
        [*(t.line for t in tasks), len(document.lines)],
    )
    for at in (at for gap in map(range, starts, stops) for at in gap):
        line, item = document.lines[at], document.item_at.get(at)
        if item and item.box and item.parent is None:
            yield at, item.box
        elif not line.startswith("|") or document.kinds[at] is not LineKind.TEXT:
            continue
        elif box := _BOX_CELL.search(line):
            yield at, Box(document.span(at, *box.span(1)), box[1] != "[ ]", "")
        else:
            below = "".join(document.lines[at + 1 : at + 2])
            is_header = bool(below) and not below.strip("|-: ")
            cells = (status_at(document, at, *cell.span()) for cell in _CELL.finditer(line))
            if not is_header and (status := next(filter(None, cells), None)):
                yield at, status


def _names(document: Document, line: int, task: TaskOutline) -> bool:
    """Whether the line has the words that open the task's heading, or those of its title."""
    said = " ".join(("", *words(document.lines[line][:400]), ""))
    opening, title = words(document.lines[task.line][:200]), words(task.title[:200])
    return any(f" {' '.join(name)} " in said for name in (opening[:2], title[:3]) if name)
