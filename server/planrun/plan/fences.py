"""Warnings for fences that hide work from CommonMark, and so from a run."""

from collections.abc import Iterator

from planrun.plan.boxes import BOX_LINE
from planrun.plan.dialects.sections import TASK_HEADING
from planrun.plan.document import Document, Fence, LineKind
from planrun.plan.model import Diagnostic, Edit, Fix


def check_fences(document: Document, has_tasks: bool) -> Iterator[Diagnostic]:
    if not has_tasks and (wrapper := _wrapper(document)):
        yield wrapper
        return
    # After a fence closes early, the line that was meant to close it opens one with no language.
    out_of_step = False
    for fence in document.fences.values():
        nests = any(_opens_like(fence, document.lines[line]) for line in fence.body)
        hidden = _first_work(document, fence)
        span = document.span(fence.line, fence.column)
        if not fence.closed:
            message = (
                "This fence is never closed, so steps after it may be hidden as code. "
                f"End it with a line of {fence.marker}."
            )
            yield Diagnostic(span, "warning", "unclosed-fence", message)
        elif hidden is not None and (nests or (out_of_step and not fence.info)):
            message = (
                f"Line {hidden + 1} looks like a step or task, but this fence makes it code. "
                "Where fences are nested, make the outer one longer than the inner."
            )
            yield Diagnostic(span, "warning", "hidden-steps", message)
        out_of_step = nests or (out_of_step and not fence.info)
    if document.closer and document.closer[0] not in "`~":
        start = len(document.lines) - 1
        while start > 0 and document.kinds[start - 1] is LineKind.HTML:
            start -= 1
        message = f"This HTML is never closed, so it hides all below it. Add `{document.closer}`."
        yield Diagnostic(document.span(start), "warning", "hidden-steps", message)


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
