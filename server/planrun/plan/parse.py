"""Text to `Plan`. What is wrong with the text is in the plan's diagnostics, never raised."""

from collections.abc import Container
from dataclasses import dataclass, replace
from itertools import filterfalse

from planrun.plan.boxes import unknown_marks
from planrun.plan.changed_blocks import read_changed_blocks
from planrun.plan.dialects import recognise
from planrun.plan.document import Document, LineKind
from planrun.plan.drafts import Earlier
from planrun.plan.fences import check_fences
from planrun.plan.front_matter import read_front_matter, stray_settings
from planrun.plan.inline import without_bold
from planrun.plan.limits import PastLimit, check_at_a_glance
from planrun.plan.markdown import read_blocks
from planrun.plan.model import Diagnostic, Plan, Span
from planrun.plan.near_boxes import near_boxes
from planrun.plan.notes import find_notes, note_lines, without_notes, work_in_notes
from planrun.plan.other_boxes import missed_tasks, other_boxes
from planrun.plan.outline import Outline
from planrun.plan.tasks import Work, read_work
from planrun.plan.validation import read_checks

_NO_TASKS = (
    "No task found. Add a `### Task 1: Title` heading with `- [ ]` steps, or a list of boxes."
)


@dataclass(frozen=True, slots=True)
class Parsed:
    """A plan with all that was found on the way to it, for those who edit its text."""

    plan: Plan
    whole: Document
    document: Document
    """Without the execution notes."""
    outline: Outline
    work: Work


class Parser:
    """For one text after another that differ a little, as the versions of one file do."""

    def __init__(self) -> None:
        self._last: Parsed | None = None

    def parse(self, text: str) -> Parsed:
        self._last = parsed = parse_fully(text, self._last)
        return parsed


def parse(text: str) -> Plan:
    return parse_fully(text).plan


def parse_fully(text: str, earlier: Parsed | None = None) -> Parsed:
    """The result is the same with any `earlier`, and comes sooner the more alike the texts are."""
    try:
        check_at_a_glance(text)
        return _parse(text, earlier)
    except PastLimit as limit:
        span = Span(limit.line, 0, limit.line, 0)
        refusal = Diagnostic(span, "error", limit.code, str(limit))
        plan = Plan(text, "checklist", "", 0, (), diagnostics=(refusal,))
        return replace(_parse("", None), plan=plan)


def _parse(text: str, earlier: Parsed | None) -> Parsed:
    whole = Document.of(text)
    front_matter = read_front_matter(whole)
    before = None
    if earlier:
        pairs = zip(earlier.work.drafts, earlier.work.tasks, strict=True)
        by_line = {pair[0].outline.line: pair for pair in pairs}
        before = Earlier(earlier.document, read_changed_blocks(whole, earlier.whole), by_line)
    else:
        read_blocks(whole)
    notes = find_notes(whole)
    document = without_notes(whole, notes)
    outline = recognise(document, front_matter)
    work = read_work(document, outline, before)
    tasks = work.tasks
    task_lines = set[int]().union(*(range(task.span.line, task.end_line + 1) for task in tasks))
    title = next((heading for heading in document.headings if heading.level == 1), None)
    if title and tasks and title.line > tasks[0].span.line and not tasks[0].slot.in_yaml:
        title = None
    title_line = title.line if title else _first_content_line(document)

    others = other_boxes(whole, task_lines, work.groups)
    prose = _prose(document, task_lines | note_lines(notes))

    diagnostics = [*work.diagnostics, *outline.diagnostics, *front_matter.diagnostics]
    diagnostics += missed_tasks(document, tasks, others)
    diagnostics += near_boxes(document)
    diagnostics += stray_settings(document)
    diagnostics += unknown_marks(document)
    diagnostics += check_fences(whole, has_tasks=bool(tasks))
    diagnostics += work_in_notes(whole, notes)
    if not tasks:
        diagnostics.append(Diagnostic(whole.span(title_line), "error", "no-tasks", _NO_TASKS))
    diagnostics.sort(key=lambda found: (found.span.line, found.span.column))
    # A README may quote a plan in a fence, but it does not open with one.
    wrapped = any(
        d.code == "plan-in-fence" and d.span.line == _first_content_line(document)
        for d in diagnostics
    )

    plan = Plan(
        text=text,
        dialect=outline.dialect,
        title=without_bold(title.text) if title else outline.title,
        title_line=title_line,
        tasks=tasks,
        other_boxes=others,
        diagnostics=tuple(diagnostics),
        checks=read_checks(document, task_lines),
        prose="\n\n".join(filter(None, [outline.context, prose])),
        settings=front_matter.settings,
        setting_spans=front_matter.spans,
        recognisable=outline.recognisable or front_matter.ours or work.telling or wrapped,
        notes=notes[-1] if notes else None,
        closer=whole.closer,
        groups=work.groups,
    )
    return Parsed(plan, whole, document, outline, work)


def _first_content_line(document: Document) -> int:
    unseen = (LineKind.BLANK, LineKind.FRONT_MATTER)
    return next((line for line, kind in enumerate(document.kinds) if kind not in unseen), 0)


def _prose(document: Document, left_out: Container[int]) -> str:
    kept: list[str] = []
    for at in filterfalse(left_out.__contains__, range(len(document.lines))):
        line, kind = document.lines[at], document.kinds[at]
        if kind is LineKind.FRONT_MATTER:
            continue
        if kind is not LineKind.BLANK:
            kept.append(line)
        elif kept and kept[-1]:
            kept.append("")
    return "\n".join(kept).rstrip()
