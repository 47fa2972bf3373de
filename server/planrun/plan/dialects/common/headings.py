"""What the headings around the tasks mean: a phase, a group, or boxes that are not work."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from planrun.plan.dialects.common.section_names import NOT_WORK
from planrun.plan.dialects.outline import GroupOutline, TaskOutline
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document, Heading
from planrun.plan.markdown.inline import without_bold

_NUMBER = r"(\d++(?>(?:\.\d++)*)[a-z]?|[A-Z])(?![^\W_])"
_PHASE = late_regex(rf"\W*+(?:(?:phase|фаза|этап)\s++|(?:フェーズ|阶段|階段)\s*+){_NUMBER}", re.I)
_PART = late_regex(rf"\W*+(chunk|milestone|stage|part|wave|sprint|task)\s++{_NUMBER}", re.I)
_NUMBERED = late_regex(r"(\d++(?>(?:\.\d++)*))(?:[.):：]|\s)")
_MAX_TITLE = 200


def plain_title(text: str) -> str:
    return without_bold(text).rstrip(":： ")


def not_work_heading(document: Document, line: int) -> Heading | None:
    """The heading above a line, such as Success Criteria, that says its boxes are not work."""
    around = document.headings_around(line)
    return next((h for h in around if NOT_WORK.search(without_bold(h.text[:_MAX_TITLE]))), None)


def group_heading(document: Document, line: int) -> Heading | None:
    """The nearest phase above a line, or else the nearest numbered heading."""
    formed = [(h, form) for h in document.headings_around(line) if (form := group_form(h))]
    phases = [heading for heading, (_, word) in formed if word == "phase"]
    return next(iter(phases or [heading for heading, _ in formed]), None)


def group_form(heading: Heading) -> tuple[str, str] | None:
    """The id and word of a heading such as `Phase 2:` or `1. Backend`."""
    return _group_form(heading.text[:_MAX_TITLE])


def heading_groups(
    document: Document, tasks: Sequence[TaskOutline], any_heading: bool = False
) -> list[GroupOutline]:
    """With `any_heading`, a heading needs no number to group the tasks right under it."""
    starts = [task.line for task in tasks]
    groups = []
    for heading in document.headings:
        members = range(
            bisect_left(starts, heading.line), bisect_left(starts, heading.section_end + 1)
        )
        if heading.level == 1 or not members or starts[members[0]] == heading.line:
            continue
        form = group_form(heading)
        unnumbered = (
            any_heading
            and len(members) < len(tasks)
            and document.heading_above(starts[members[0]]) is heading
            and group_heading(document, heading.line) is None
        )
        if form or unnumbered:
            label, word = form or (None, "group")
            last = tasks[members[-1]].end_line
            title = plain_title(heading.text)
            groups.append(GroupOutline(label, title, heading.line, last, members, None, word))
    return groups


def _group_form(text: str) -> tuple[str, str] | None:
    title = without_bold(text)
    if found := _PHASE.match(title):
        return f"phase-{found[1]}", "phase"
    if found := _PART.match(title):
        word = found[1].lower()
        return found[2] if word == "task" else f"{word}-{found[2]}", "group"
    found = _NUMBERED.match(title)
    return (found[1], "group") if found else None
