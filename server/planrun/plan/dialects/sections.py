"""A task is a heading such as `Task 2:`, and the boxes under it are its steps."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

from planrun.plan.attributes.syntax import has_attribute
from planrun.plan.dialects.common import task_words
from planrun.plan.dialects.common.headings import group_form, heading_groups, plain_title
from planrun.plan.dialects.common.section_names import (
    content_above,
    is_not_for_now,
    sections_around,
)
from planrun.plan.dialects.common.task_words import Labelled
from planrun.plan.dialects.outline import (
    Outline,
    TaskOutline,
    count_boxes,
    drop_repeated_labels,
    heading_outline,
)
from planrun.plan.late_regex import late_regex
from planrun.plan.limits import check_task_count
from planrun.plan.markdown.document import Document, Heading, LineKind
from planrun.plan.markdown.inline import without_bold

_STEP = late_regex(r"\W*+[^\W\d]++ (\d{1,4})\b")


class Found(NamedTuple):
    heading: Heading
    name: Labelled


def recognise_tasks(document: Document) -> Outline | None:
    tasks = _sections(document, _headings(document, "tasks"))
    return _outline(document, "tasks", tasks, recognisable=True)


def recognise_steps(document: Document) -> Outline | None:
    """`Step 2:` or `T002 -` headings, whichever hold more boxes."""
    candidates = [_stages(document, kind) for kind in ("steps", "ids")]
    tasks = max(filter(None, candidates), key=lambda each: count_boxes(document, each), default=[])
    return _outline(document, "steps", tasks)


def recognise_phases(document: Document) -> Outline | None:
    return _outline(document, "phases", _stages(document, "phases"))


def recognise_stories(document: Document) -> Outline | None:
    return _outline(document, "stories", _sections(document, _headings(document, "stories")))


def recognise_series(document: Document) -> Outline | None:
    """Any repeated word with a rising number. Of several, the longest and those beside it."""
    by_word: dict[str, list[Found]] = defaultdict(list)
    for heading in document.headings:
        name = task_words.in_a_series(without_bold(heading.text))
        if name and _may_be_a_task(document, heading):
            by_word[name.word].append(Found(heading, name))
    rising = [found for found in by_word.values() if task_words.rises([f.name for f in found])]
    main = max(rising, key=lambda found: extent(_sections(document, found)), default=[])
    beside = (
        each for found in rising for each in found if each.heading.parent is main[0].heading.parent
    )
    lines = {each.heading.line: each for each in (*main, *beside)}
    tasks = _sections(document, [lines[at] for at in sorted(lines)])
    drop_repeated_labels(tasks)
    return _outline(document, "series", tasks)


def recognise_stages(document: Document) -> Outline | None:
    """Steps or phases, whichever hold more boxes. With none, steps if they leave no phase out."""
    steps, phases = recognise_steps(document), recognise_phases(document)
    if not (steps and phases):
        return steps or phases
    in_steps, in_phases = (count_boxes(document, each.tasks) for each in (steps, phases))
    if in_steps or in_phases or document.literal:
        return steps if in_steps >= in_phases else phases
    starts = [task.line for task in steps.tasks]
    with_steps = sum(
        bisect_left(starts, phase.line) < bisect_left(starts, phase.end_line + 1)
        for phase in phases.tasks
    )
    if not with_steps:
        return max(steps, phases, key=lambda each: extent(each.tasks))
    distinct = len({task.label for task in steps.tasks}) == len(steps.tasks)
    return steps if distinct and with_steps == len(phases.tasks) else phases


def extent(tasks: Sequence[TaskOutline]) -> int:
    return sum(task.end_line + 1 - task.line for task in tasks)


def _outline(
    document: Document, reading: str, tasks: list[TaskOutline], recognisable: bool = False
) -> Outline | None:
    if not tasks:
        return None
    recognisable = recognisable or (reading != "series" and count_boxes(document, tasks) > 0)
    for task in tasks:
        task.inferred = reading in ("series", "stories")
    dialect = "stories" if reading == "stories" else "sections"
    return Outline(dialect, tasks, recognisable, heading_groups(document, tasks), reading=reading)


def _headings(document: Document, kind: str) -> list[Found]:
    read: Callable[[str], Labelled | None] = task_words.reader(kind, document.literal)
    found = [
        Found(heading, name)
        for heading in document.headings
        if (name := read(without_bold(heading.text)))
    ]
    below_the_title = [each for each in found if each.heading.level > 1]
    return (
        found if len(found) > 1 and not (below_the_title or document.literal) else below_the_title
    )


def _stages(document: Document, kind: str) -> list[TaskOutline]:
    found: list[Found] = []
    for each in _headings(document, kind):
        goes_on = found and task_words.rises([found[-1].name, each.name])
        around = [*sections_around(document, each.heading.line)][1:]
        if _may_be_a_task(document, each.heading) or (
            goes_on and not any(is_not_for_now(h.text) for h in around)
        ):
            found.append(each)
    if document.literal or not found:
        return _sections(document, found)
    found = _without_overview(document, found)
    tasks = _sections(
        document, sorted([*found, *_among(document, found)], key=lambda f: f.heading.line)
    )
    for task in tasks:
        heading = document.heading_above(task.line)
        if heading and task.title[:1] in ("", "(", "（"):
            task.title = plain_title(heading.text)
    return tasks


def _among(document: Document, found: list[Found]) -> Iterator[Found]:
    """Their siblings that are labelled otherwise: `Wave 1` between phases, or `Phase: Fixes`."""
    first, lines = found[0].heading, {each.heading.line for each in found}
    word = re.match(r"\W*+(\w*+)", first.text)
    for heading in document.headings:
        is_sibling = heading.parent is first.parent and heading.level == first.level
        if heading.line < first.line or heading.line in lines or not is_sibling:
            continue
        text = without_bold(heading.text)
        name, (opening, colon, title) = task_words.in_a_series(text), text.partition(": ")
        if name and word and name.word == word[1].lower():
            yield Found(heading, name)
        elif name and heading.line < found[-1].heading.line:
            yield Found(heading, name._replace(label="", title=text))
        elif colon and word and opening == word[1]:
            yield Found(heading, Labelled(opening, "", title, 0))


def _without_overview(document: Document, found: list[Found]) -> list[Found]:
    """Plans often list their phases twice: in brief, and then with the work."""
    runs: dict[int, list[Found]] = defaultdict(list)
    for each in found:
        runs[each.heading.parent.line if each.heading.parent else -1].append(each)
    if len(runs) != 2:
        return found

    def weight(run: list[Found]) -> tuple[int, int]:
        first, last = run[0].heading.line, run[-1].heading.section_end
        return sum(1 for _ in document.boxes_in(first, last)), last - first

    brief, full = sorted(runs.values(), key=weight)
    repeats = {each.name.label for each in brief} <= {each.name.label for each in full}
    is_part = any(
        each[0].heading.parent and group_form(each[0].heading.parent) for each in (brief, full)
    )
    return (
        full
        if repeats and found[0].name.word == "phases" and not (is_part or weight(brief)[0])
        else found
    )


def _may_be_a_task(document: Document, heading: Heading) -> bool:
    """A phase under Rollback or Verification is not the plan's work."""
    if document.literal or (above := content_above(document, heading)) in ("work", "other"):
        return True
    return above == "beside" and any(document.boxes_in(heading.line, heading.section_end))


def _sections(document: Document, found: list[Found]) -> list[TaskOutline]:
    check_task_count([each.heading.line for each in found])
    tasks = []
    for (heading, name), following in zip_longest(found, found[1:]):
        last = heading.section_end
        if following and following.heading.line <= last:
            last = following.heading.line - 1
            if following.name.label.startswith(name.label) and _is_group(document, heading, last):
                continue
        elif not document.literal:
            last = _meant_end(document, heading, following.heading if following else None)
        tasks.append(
            heading_outline(document, heading, name.label or None, name.title, last, name.column)
        )
    return tasks


def _meant_end(document: Document, heading: Heading, following: Heading | None) -> int:
    """Where a task ends, though a heading of its own level or above stands within it.

    It goes on where its numbered steps do, and past a heading that a stray `#` or `---` has made.
    """
    last, stop = heading.section_end, following.line if following else len(document.lines)
    if last + 1 >= stop:
        return last
    at = bisect_left(document.headings, last + 1, key=lambda each: each.line)
    between = document.headings[at : bisect_left(document.headings, stop, key=lambda h: h.line)]
    own = _step_numbers(document, heading.line, last)
    for first, end in pairwise([*(each.line for each in between), stop]):
        stray = document.heading_above(first)
        assert stray is not None
        if group_form(stray):
            break
        steps = _step_numbers(document, first, end - 1)
        underlined = stray.end_line > stray.line and heading.end_line == heading.line
        is_a_comment = stray.level == 1 < heading.level and _is_a_comment(document, stray)
        goes_on = first == last + 1 and (stray.level > heading.level or underlined or is_a_comment)
        if goes_on or (own and steps[:1] == [own[-1] + 1]):
            own, last = own + steps, end - 1
    return last


def _is_a_comment(document: Document, heading: Heading) -> bool:
    below = heading.line + 1
    has_code = (
        document.kinds[below : below + 1] == [LineKind.TEXT] and document.lines[below][0].islower()
    )
    return has_code or heading.text[:1].islower()


def _step_numbers(document: Document, first: int, last: int) -> list[int]:
    steps = (_STEP.match(box.text) for box in document.boxes_in(first, last))
    return [int(step[1]) for step in steps if step]


def _is_group(document: Document, heading: Heading, last: int) -> bool:
    """Whether a heading above its own subtasks (`Task 1`, `Task 1.1`) asks for nothing itself."""
    lines = range(heading.end_line + 1, last + 1)
    return not any(document.boxes_in(heading.line, last)) and not has_attribute(document, lines)
