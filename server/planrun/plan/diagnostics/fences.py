"""Warnings for fences that hide work from CommonMark, and so from a run."""

import re
from collections.abc import Iterator

from planrun.plan.diagnostics.attribute_position import insertion
from planrun.plan.dialects.sections import TASK_HEADING
from planrun.plan.markdown.checkboxes import BOX_LINE
from planrun.plan.markdown.document import Document, Fence, LineKind
from planrun.plan.model import Diagnostic, Edit, Fix, Slot

# Making a fix may read to the end of the file, so their number is bounded.
_MAX_FIXES = 10


def check_fences(document: Document, has_tasks: bool) -> Iterator[Diagnostic]:
    if not has_tasks and (wrapper := _wrapper(document)):
        yield wrapper
        return
    # After a fence closes early, the line that was meant to close it opens one with no language.
    closed_early: Fence | None = None
    fixes_left = _MAX_FIXES
    for fence in document.fences.values():
        nests = any(_opens_like(fence, document.lines[line]) for line in fence.body)
        closed_early = (None if fence.info else closed_early) or (fence if nests else None)
        hidden = _first_work(document, fence) if closed_early or not fence.closed else None
        if not fence.closed:
            code = "unclosed-fence"
            message = (
                "This fence is never closed, so steps after it may be hidden as code. "
                f"End it with a line of {fence.marker}."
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
    if document.closer and document.closer[0] not in "`~":
        start = len(document.lines) - 1
        while start > 0 and document.kinds[start - 1] is LineKind.HTML:
            start -= 1
        message = f"This HTML is never closed, so it hides all below it. Add `{document.closer}`."
        yield Diagnostic(document.span(start), "warning", "hidden-steps", message)


def _fix(document: Document, fence: Fence, outer: Fence | None, hidden: int | None) -> Fix:
    if outer and (end := _meant_end(document, outer)) is not None:
        starts = [(line, document.lines[line].find(outer.marker)) for line in (outer.line, end)]
        edits = (Edit(document.span(line, at, at), outer.marker[0]) for line, at in starts)
        return Fix("Make the outer fence longer", tuple(edits))
    last = document.last_filled(fence.line, fence.end_line if hidden is None else hidden - 1)
    margin = re.sub(r"[^\t>]", " ", document.lines[fence.line][: fence.column])
    return Fix("Close the fence", (insertion(document, Slot(last, margin), fence.marker),))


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
