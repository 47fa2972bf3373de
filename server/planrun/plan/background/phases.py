"""Tells the prose that is for the whole plan from the prose of a single phase."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from planrun.plan.background.wording import is_for_every_task, names_rules, saying
from planrun.plan.dialects.common.section_names import is_criteria
from planrun.plan.execution_notes import note_lines
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document, LineKind
from planrun.plan.parse import Parsed
from planrun.plan.prose.passages import passages

_NOTES = late_regex(r"\W*+(?:\w++ )?notes?\W*+$", re.IGNORECASE)


class Prose(NamedTuple):
    plan_wide: str
    of_phases: tuple[str, ...]
    """The prose of each section or parent item that holds only some of the tasks."""
    phases_of: Mapping[str, tuple[int, ...]]
    """By a task's id, the indexes into `of_phases` of those that hold it, outermost first."""
    for_every_task: tuple[str, ...]
    """The passages of `of_phases` that say that they hold beyond their phase."""


def split_by_phase(parsed: Parsed) -> Prose:
    plan, document = parsed.plan, parsed.skeleton.document
    phases = _phases(parsed)
    owner, holders = dict[int, int](), defaultdict(list)
    starts = [task.span.line for task in plan.tasks]
    # An inner phase comes after the one around it, and so takes its lines.
    for index, phase in enumerate(phases):
        held = plan.tasks[bisect_left(starts, phase.start) : bisect_left(starts, phase.stop)]
        for task in held:
            holders[task.id].append(index)
        # What follows a phase's last task, such as a checkpoint, is for all of that phase.
        ends_outer = any(phases[outer].stop == phase.stop for outer in holders[held[-1].id][:-1])
        stop = held[-1].end_line if ends_outer else phase.stop
        owner |= dict.fromkeys(range(phase.start, stop), index)
    for line in _misplaced(parsed):
        owner.pop(line, None)
    in_tasks = (line for task in plan.tasks for line in range(task.span.line, task.end_line + 1))
    left_out = {*in_tasks, *note_lines(parsed.skeleton.notes)}
    lines = defaultdict(list)
    for line in range(len(document.lines)):
        if line not in left_out:
            lines[owner.get(line)].append(line)
    texts = tuple(_text(document, lines[index]) for index in range(len(phases)))
    for_all = (each for text in texts for each in saying(is_for_every_task, passages(text)))
    return Prose(
        f"{parsed.skeleton.outline.context}\n\n{_text(document, lines[None])}".strip(),
        texts,
        {name: tuple(indexes) for name, indexes in holders.items()},
        tuple(dict.fromkeys(for_all)),
    )


def _phases(parsed: Parsed) -> list[range]:
    """The lines of each section and group that holds some of the tasks, but not all."""
    plan, headings = parsed.plan, parsed.skeleton.document.headings
    starts = [task.span.line for task in plan.tasks]
    ends = {each.line: each.section_end for each in headings}
    if headings and headings[0].level == 1:
        # The title's section ends early where later sections have its level.
        del ends[headings[0].line]
    ends = {group.span.line: group.end_line for group in plan.groups} | ends
    return [
        range(first, last + 1)
        for first, last in sorted(ends.items())
        if 0 < bisect_right(starts, last) - bisect_left(starts, first) < len(starts)
    ]


def _misplaced(parsed: Parsed) -> Iterator[int]:
    """The lines that are for the whole plan, though they stand within its first or last phase."""
    tasks, document = parsed.plan.tasks, parsed.skeleton.document
    if not tasks:
        return
    first, last, end = tasks[0].span.line, tasks[-1].end_line, len(document.lines)
    counts = Counter(heading.text for heading in document.headings)
    for heading in document.headings:
        name = heading.text
        is_outside = heading.section_end < first or heading.line > last
        is_general = names_rules(name) or is_criteria(name) or _NOTES.match(name)
        if counts[name] == 1 and ((is_outside and is_general) or is_for_every_task(name)):
            yield from range(heading.line, heading.section_end + 1)
    rules = (line for line in range(last, end) if document.kinds[line] is LineKind.RULE)
    yield from range(next(rules, end), end)


def _text(document: Document, lines: Iterable[int]) -> str:
    kept: list[str] = []
    for line in lines:
        kind = document.kinds[line]
        if kind not in (LineKind.BLANK, LineKind.RULE, LineKind.FRONT_MATTER):
            kept.append(document.lines[line])
        elif kept and kept[-1]:
            kept.append("")
    return "\n".join(kept).rstrip()
