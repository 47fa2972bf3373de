"""Warnings for fences that hide work from CommonMark, and so from a run."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from planrun.plan.attributes.insertion import insertion
from planrun.plan.dialects.common.headings import group_form
from planrun.plan.dialects.common.task_words import TASK_HEADING
from planrun.plan.markdown.checkboxes import BOX_LINE
from planrun.plan.markdown.document import Document, Fence, LineKind
from planrun.plan.model import Diagnostic, Edit, Fix, Slot, Task

# Making a fix may read to the end of the file, so their number is bounded.
_MAX_FIXES = 10


def check_fences(document: Document, tasks: Sequence[Task]) -> Iterator[Diagnostic]:
    """Give no `tasks` where the whole file is one: then nothing of it can be left out."""
    if not tasks and (wrapper := _wrapper(document)):
        yield wrapper
        return
    # After a fence closes early, the line that was meant to close it opens one with no language.
    closed_early: Fence | None = None
    fixes_left = _MAX_FIXES
    for fence in document.fences.values():
        if inner := document.nested.get(fence.line):
            message = (
                f"This fence holds others of its own length. It is read as ending on line "
                f"{inner[-1] + 1}, but other tools end it sooner. Make it longer."
            )
            fix = _longer(document, fence, inner[-1])
            span = document.span(fence.line, fence.column)
            yield Diagnostic(span, "warning", "nested-fence", message, (fix,))
            continue
        nests = any(_opens_like(fence, document.lines[line]) for line in fence.body)
        closed_early = (None if fence.info else closed_early) or (fence if nests else None)
        hidden = _first_work(document, fence) if closed_early or not fence.closed else None
        if not fence.closed:
            code = "unclosed-fence"
            message = (
                "This fence is never closed, so steps after it may be hidden as code. "
                f"End it with a line of {fence.marker}."
            )
        elif nests and (end := _cut_short(document, tasks, fence)):
            code = "hidden-steps"
            message = (
                f"This fence holds another, so the heading on line {end + 1} may be part of it, "
                "and yet ends the task. Make the outer fence longer than the inner."
            )
        elif hidden is not None:
            code = "hidden-steps"
            message = (
                f"Line {hidden + 1} looks like a step or task, but this fence makes it code. "
                "Where fences are nested, make the outer one longer than the inner."
            )
        else:
            continue
        fixes_left -= 1
        fixes = (_fix(document, fence, closed_early, hidden),) if fixes_left >= 0 else ()
        yield Diagnostic(document.span(fence.line, fence.column), "warning", code, message, fixes)
        if tasks and hidden is not None and not (fence.closed or document.literal):
            message = f"This is not run, since the fence on line {fence.line + 1} is never closed."
            yield Diagnostic(document.span(hidden), "warning", "hidden-steps", message, fixes)
    if document.closer and document.closer[0] not in "`~":
        start = len(document.lines) - 1
        while start > 0 and document.kinds[start - 1] is LineKind.HTML:
            start -= 1
        message = f"This HTML is never closed, so it hides all below it. Add `{document.closer}`."
        yield Diagnostic(document.span(start), "warning", "hidden-steps", message)


def _cut_short(document: Document, tasks: Sequence[Task], fence: Fence) -> int | None:
    """The heading that ends the fence's task, unless it begins a task or a group of them."""
    at = bisect_right(tasks, fence.line, key=lambda task: task.span.line)
    if document.literal or not at or tasks[at - 1].end_line < fence.line:
        return None
    stop = tasks[at].span.line if at < len(tasks) else len(document.lines)
    lines = range(tasks[at - 1].end_line + 1, stop)
    line = next((each for each in lines if document.kinds[each] is LineKind.HEADING), None)
    heading = None if line is None else document.heading_above(line)
    # The fence that was meant to close it comes after that heading.
    is_open = heading and any(
        heading.line < f.line < stop and not f.info for f in document.fences.values()
    )
    return line if heading and is_open and not group_form(heading) else None


def _fix(document: Document, fence: Fence, outer: Fence | None, hidden: int | None) -> Fix:
    if outer and (end := _meant_end(document, outer)) is not None:
        return _longer(document, outer, end)
    last = document.last_filled(fence.line, fence.end_line if hidden is None else hidden - 1)
    margin = re.sub(r"[^\t>]", " ", document.lines[fence.line][: fence.column])
    return Fix("Close the fence", (insertion(document, Slot(last, margin), fence.marker),))


def _longer(document: Document, outer: Fence, end: int) -> Fix:
    starts = [(line, document.lines[line].find(outer.marker)) for line in (outer.line, end)]
    edits = (Edit(document.span(line, at, at), outer.marker[0]) for line, at in starts)
    return Fix("Make the outer fence longer", tuple(edits))


def _meant_end(document: Document, outer: Fence) -> int | None:
    """The line where `outer` would end if fences of one length could nest."""
    depth = 1
    for at in range(outer.line + 1, len(document.lines)):
        line = document.lines[at]
        depth += _opens_like(outer, line) - (line.strip() == outer.marker)
        if depth == 0:
            return at
    return None


def _opens_like(fence: Fence, line: str) -> bool:
    text = line.strip()
    return text.startswith(fence.marker) and text.lstrip(fence.marker[0]).strip().isalnum()


def _first_work(document: Document, fence: Fence) -> int | None:
    for at in fence.body:
        line = document.lines[at]
        if BOX_LINE.match(line) or (line.startswith("##") and TASK_HEADING.match(line)):
            return at
    return None


def _wrapper(document: Document) -> Diagnostic | None:
    fences = list(document.fences.values())
    if not fences or fences[0].info.lower() not in ("markdown", "md", ""):
        return None
    first, last = fences[0], fences[-1]
    if _first_work(document, first) is None:
        return None
    # Fences inside the plan close the wrapper early, and its real end then opens a last one.
    lines = [first.line]
    if first is not last and not last.closed:
        lines.append(last.line)
    elif first.closed:
        lines.append(first.end_line)
    fix = Fix("Unwrap the plan", tuple(Edit(document.whole_line(line), "") for line in lines))
    message = "The plan is inside a code fence, so it is read as code. Remove the fence."
    return Diagnostic(document.span(first.line), "warning", "plan-in-fence", message, (fix,))
