"""Text to `Plan`. What is wrong with the text is in the plan's diagnostics, never raised."""

from collections.abc import Container, Iterator
from dataclasses import replace
from functools import partial
from itertools import filterfalse
from typing import NamedTuple

from planrun.plan.diagnostics.checkboxes import missed_tasks, near_boxes, other_boxes
from planrun.plan.diagnostics.fences import check_fences
from planrun.plan.diagnostics.garbled_text import garbled_text
from planrun.plan.diagnostics.left_out import done_over_open_boxes, orders_outside_tasks
from planrun.plan.dialects.choose import recognise
from planrun.plan.dialects.outline import Outline
from planrun.plan.dialects.readings import READINGS, in_words
from planrun.plan.encoding import Encoding
from planrun.plan.execution_notes import find_notes, note_lines, without_notes, work_in_notes
from planrun.plan.front_matter import read_front_matter, stray_settings
from planrun.plan.front_matter.model import FrontMatter
from planrun.plan.limits import PastLimit, check_size
from planrun.plan.markdown.blocks import read_blocks
from planrun.plan.markdown.checkboxes import unknown_marks
from planrun.plan.markdown.document import Document, LineKind
from planrun.plan.markdown.incremental import UnchangedLines, read_changed_blocks
from planrun.plan.markdown.inline import without_bold
from planrun.plan.markdown.nested_fences import nested_fences
from planrun.plan.model import LITERAL, Diagnostic, Notes, OtherReading, Plan, Span
from planrun.plan.tasks.build import PreviousParse, TaskDraft, build_tasks
from planrun.plan.tasks.ids import Ids
from planrun.plan.tasks.plan_checks import read_checks
from planrun.plan.verification.of_plan import plan_verification

_NO_TASKS = (
    "No task found. Add a `### Task 1: Title` heading with `- [ ]` steps, or a list of boxes."
)


class Skeleton(NamedTuple):
    """Enough of a parse for the editor's outline and folding."""

    text: str
    whole: Document
    document: Document
    """`whole` without the execution notes."""
    front_matter: FrontMatter
    notes: list[Notes]
    outline: Outline
    ids: Ids
    asked: str | None
    """The reading that its caller gave."""


class Parsed(NamedTuple):
    """A plan with the parser's intermediate results, which editor features need."""

    plan: Plan
    skeleton: Skeleton
    drafts: list[TaskDraft]


def parse(text: str, reading: str | None = None) -> Plan:
    """A `reading`, such as a run's, comes before the plan's own key and before its content."""
    return Parser().parse(text, reading).plan


def read_as(plan: Plan, reading: str | None) -> Plan:
    """The plan in a run's reading, which as a rule it has already."""
    if reading in (None, plan.reading):
        return plan
    kept = parse(plan.text, reading)
    differs = [task.id for task in kept.tasks] != [task.id for task in plan.tasks]
    return replace(kept, is_kept_by_a_run=differs, other_reading=None)


def parse_file(text: str, encoding: Encoding, reading: str | None = None) -> Plan:
    """As `parse`, for the text of a file. It also reports what the encoding has garbled."""
    plan = parse(text, reading)
    # These come first, as garbled text can be the cause of the others.
    return replace(
        plan,
        diagnostics=(
            *garbled_text(plan, encoding, partial(parse, reading=reading)),
            *plan.diagnostics,
        ),
    )


class Parser:
    """An incremental parser. It reuses its previous parse, and gives the same result as `parse`."""

    def __init__(self) -> None:
        self._skeleton: Skeleton | None = None
        self._parsed: Parsed | None = None
        self._kept: UnchangedLines | None = None
        """The lines that `_skeleton` shares with `_parsed`, which may be several edits older."""

    def skeleton(self, text: str) -> Skeleton:
        """Where the tasks stand in `text`. Empty if the text is past a limit."""
        try:
            return self._advance_to(text, None)
        except PastLimit:
            return read_skeleton("")[0]

    def parse(self, text: str, reading: str | None = None) -> Parsed:
        try:
            skeleton = self._advance_to(text, reading)
            parsed = _build_plan(skeleton, self._earlier())
        except PastLimit as limit:
            span = Span(limit.line, 0, limit.line, 0)
            refusal = Diagnostic(span, "error", limit.code, str(limit))
            plan = Plan(
                text, "checklist", "", 0, (), diagnostics=(refusal,), reading=reading or LITERAL
            )
            return Parsed(plan, read_skeleton("")[0], [])
        self._parsed, self._kept = parsed, UnchangedLines(len(skeleton.whole.lines), 0, 0)
        return parsed

    def _advance_to(self, text: str, reading: str | None) -> Skeleton:
        if self._skeleton is None or (self._skeleton.text, self._skeleton.asked) != (text, reading):
            self._skeleton, kept = read_skeleton(text, self._skeleton, reading)
            self._kept = self._kept.then(kept) if self._kept and kept else None
        return self._skeleton

    def _earlier(self) -> PreviousParse | None:
        if self._parsed is None or self._kept is None:
            return None
        pairs = zip(self._parsed.drafts, self._parsed.plan.tasks, strict=True)
        by_line = {pair[0].outline.line: pair for pair in pairs}
        return PreviousParse(self._parsed.skeleton.document, self._kept, by_line)


def _build_plan(skeleton: Skeleton, earlier: PreviousParse | None) -> Parsed:
    whole, document, outline = skeleton.whole, skeleton.document, skeleton.outline
    front_matter, notes = skeleton.front_matter, skeleton.notes
    work = build_tasks(document, outline, skeleton.ids, earlier)
    tasks = work.tasks
    task_lines = set[int]().union(*(range(task.span.line, task.end_line + 1) for task in tasks))
    title = next((heading for heading in document.headings if heading.level == 1), None)
    if title and tasks and title.line > tasks[0].span.line and not tasks[0].slot.in_yaml:
        title = None
    title = None if outline.dialect == "taskmaster" else title
    other, is_whole = outline.other, outline.reading == "whole"
    unseen = (LineKind.BLANK, LineKind.FRONT_MATTER)
    first_line = next((at for at, kind in enumerate(document.kinds) if kind not in unseen), 0)
    title_line = title.line if title else first_line

    others = other_boxes(whole, tasks, work.groups)
    prose = _prose(document, task_lines | note_lines(notes))

    diagnostics = [*work.diagnostics, *outline.diagnostics, *front_matter.diagnostics]
    missed = [
        *orders_outside_tasks(document, tasks, task_lines),
        *missed_tasks(document, tasks, others),
    ]
    diagnostics += {each.span: each for each in missed}.values()
    diagnostics += done_over_open_boxes(tasks)
    stated = plan_verification(document, tasks)
    diagnostics += stated.diagnostics
    # Those of an XML plan are its criteria, and would not be run as boxes either.
    diagnostics += () if outline.reading == "xml" else near_boxes(document)
    diagnostics += stray_settings(document)
    diagnostics += unknown_marks(document)
    diagnostics += check_fences(whole, () if is_whole else tasks)
    diagnostics += work_in_notes(whole, notes)
    diagnostics += _about_the_reading(skeleton, title_line)
    diagnostics.sort(key=lambda found: (found.span.line, found.span.column))
    # A README may quote a plan in a fence, but it does not open with one.
    wrapped = any(d.code == "plan-in-fence" and d.span.line == first_line for d in diagnostics)
    has_attributes = any(draft.attributes.marks_a_plan for draft in work.drafts)

    plan = Plan(
        text=skeleton.text,
        dialect=outline.dialect,
        title=without_bold(title.text) if title else outline.title,
        title_line=title_line,
        tasks=tasks,
        other_boxes=others,
        diagnostics=tuple(diagnostics),
        check_lines=read_checks(document, () if is_whole else task_lines),
        prose="\n\n".join(filter(None, [outline.context, prose])),
        settings=front_matter.settings,
        setting_spans=front_matter.spans,
        recognisable=outline.recognisable or front_matter.ours or has_attributes or wrapped,
        notes=notes[-1] if notes else None,
        closer=whole.closer,
        groups=work.groups,
        reading=outline.reading,
        read_as=in_words(outline),
        other_reading=OtherReading(other.reading, in_words(other)) if other else None,
        shows_work=outline.shows_work,
        stated_checks=stated.checks,
    )
    return Parsed(plan, skeleton, work.drafts)


def _about_the_reading(skeleton: Skeleton, title_line: int) -> Iterator[Diagnostic]:
    written, title = skeleton.front_matter.reading, skeleton.whole.span(title_line)
    span = skeleton.front_matter.spans.get(("reading",), title)
    if written is not None and written not in READINGS:
        message = f"`reading` takes one of: {', '.join(READINGS)}."
        yield Diagnostic(span, "error", "bad-setting", message)
    elif skeleton.outline.tasks:
        return
    elif written in (None, LITERAL):
        yield Diagnostic(title, "error", "no-tasks", _NO_TASKS)
    else:
        many = READINGS[written].many
        message = f"No {many} were found. Change `reading`, or remove it to let planrun choose."
        yield Diagnostic(span, "error", "no-tasks", message)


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


def read_skeleton(
    text: str, earlier: Skeleton | None = None, asked: str | None = None
) -> tuple[Skeleton, UnchangedLines | None]:
    """The skeleton, and the lines that are unchanged since `earlier`. Raises `PastLimit`."""
    check_size(text)
    whole, kept = Document.of(text), None
    front_matter = read_front_matter(whole)
    reading = asked or (front_matter.reading if front_matter.reading in READINGS else None)
    whole.literal = reading == LITERAL
    whole.nested = {} if whole.literal else nested_fences(whole)
    if (
        earlier
        and earlier.whole.literal == whole.literal
        and not (whole.nested or earlier.whole.nested)
    ):
        kept = read_changed_blocks(whole, earlier.whole)
    else:
        read_blocks(whole)
    notes = find_notes(whole)
    document = without_notes(whole, notes)
    outline = recognise(document, front_matter, reading)
    ids = Ids(outline.tasks, outline.groups)
    return Skeleton(text, whole, document, front_matter, notes, outline, ids, asked), kept
