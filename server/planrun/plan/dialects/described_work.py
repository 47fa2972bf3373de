"""The readings that need no box, and how much speaks for each."""

import re
from collections.abc import Iterator

from planrun.plan.dialects import (
    checklist,
    labelled_lines,
    plain_headings,
    sections,
    tables,
)
from planrun.plan.dialects.common.section_names import (
    content_of,
    is_criteria,
    is_titled_a_plan,
    opens_with_an_order,
    sections_around,
)
from planrun.plan.dialects.outline import Outline, count_boxes, outside
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document, LineKind

_CALENDAR = late_regex(r"\b(?:timeline|schedule)\W*+$", re.IGNORECASE)
_PLANS_OWN = late_regex(
    r"\W*+(?:success criteria|verification plan|validation (?:loop|gates))\W*+", re.IGNORECASE
)


def described_work(document: Document) -> Iterator[Outline]:
    """The readings that need no box, likeliest first."""
    stages, table = sections.recognise_stages(document), tables.recognise(document)
    # A table within the phases holds their tasks. One beside them sums them up.
    in_stages = (
        stages and table and len(outside(stages, [t.line for t in table.tasks])) < len(table.tasks)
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


def leaves_out_the_work(document: Document, outline: Outline) -> bool:
    """Whether these are only a few numbered findings or topics, in a file that asks for more."""
    if len(outline.tasks) == 1 and outline.reading in ("steps", "phases"):
        return _share(document, outline) < 1 / 4 and not count_boxes(document, outline.tasks)
    if outline.reading not in ("series", "numbered") or _is_in_work(document, outline):
        return False
    first, last = outline.tasks[0].line, outline.tasks[-1].end_line
    apart = (h for h in document.headings if h.line > last or h.section_end < first)
    asks_more = any(
        content_of(h.text) == "work" and opens_with_an_order(document, h) for h in apart
    )
    return asks_more or (_share(document, outline) < 1 / 2 and is_a_guess(document, outline))


def _share(document: Document, outline: Outline) -> float:
    """How much of the text the tasks hold. Blank lines and a run's notes do not count."""
    unseen = (LineKind.BLANK, LineKind.FRONT_MATTER)
    filled = [at for at, kind in enumerate(document.kinds) if kind not in unseen]
    return 1 - len(outside(outline, filled)) / len(filled)


def is_a_guess(document: Document, outline: Outline) -> bool:
    """Whether nothing but their form says that these tasks are work."""
    if outline.reading == "whole":
        contents = {content_of(heading.text) for heading in document.headings[1:]}
        return "work" not in contents or not (is_titled_a_plan(document) or "criteria" in contents)
    is_loose = outline.reading in ("series", "numbered") and not _is_in_work(document, outline)
    return is_loose and not (is_titled_a_plan(document) or reads_as_a_plan(document))


def reads_as_a_plan(document: Document) -> bool:
    """Whether it has a plan's title or sections, as a tutorial with steps has not."""
    names = [heading.text[:60] for heading in document.headings]
    has_both = "Context" in names and any(is_criteria(n) and "Verif" in n for n in names)
    return is_titled_a_plan(document) or has_both or any(map(_PLANS_OWN.fullmatch, names))


def _is_in_work(document: Document, outline: Outline) -> bool:
    around = list(sections_around(document, outline.tasks[0].line))
    return any(content_of(heading.text) == "work" for heading in around[1:])
