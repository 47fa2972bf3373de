"""A checklist as an ordinary plan. Its steps are that plan's tasks, however the user edits it."""

import re
from collections.abc import Iterable
from hashlib import sha256

from planrun.plan.edits.marks import Tick, Untick
from planrun.plan.edits.patch import Patch, apply_edits
from planrun.plan.edits.ticks import edits_for
from planrun.plan.markdown.checkboxes import inside
from planrun.plan.markdown.inline import escape, unescape
from planrun.plan.model import Edit, Plan, Span, Task
from planrun.plan.parse import parse, read_as
from planrun.plan.tasks.matching import match_steps
from planrun.store.chat.checklist.model import Checklist, ChecklistChange, Move, Replace, StepState

# `escape` leaves these. Bold is dropped from titles, a dotted number makes a step part of the one
# above, and a heading loses its closing marks.
_STILL_ACTIVE = re.compile(r"\\.|(\*(?=\*)|(?<=\*)\*|\.(?=\d)|#$)")
_MARKED_BOX = re.compile(r"^- \[[-xX]\] ", re.MULTILINE)


def as_markdown(line: str) -> str:
    return _STILL_ACTIVE.sub(lambda found: f"\\{found[1]}" if found[1] else found[0], escape(line))


def render(change: Replace) -> str:
    boxes = "".join(f"- [ ] {as_markdown(step)}\n" for step in change.steps)
    return f"# {as_markdown(change.title)}\n\n{boxes}"


def checklist_in(plan: Plan) -> Checklist:
    # A checklist with no steps left is empty, and not one step.
    plan = read_as(plan, "boxes" if plan.reading == "whole" else None)
    patch = Patch(plan.text)
    steps = tuple((_text(task), _state(task, patch)) for task in plan.tasks)
    own = frozenset(index for index, task in enumerate(plan.tasks) if task.spec.role == "human")
    return Checklist(unescape(plan.title), steps, own)


def digest(text: str) -> str:
    """A digest of a checklist's text that ignores its boxes' states and its line ends."""
    bare = _MARKED_BOX.sub("- [ ] ", _with_lf(text))
    return sha256(bare.encode("utf-8", "surrogatepass")).hexdigest()[:16]


def applied(text: str | None, changes: Iterable[ChecklistChange]) -> str | None:
    """The text with the changes made. None stands for no file."""
    for change in changes:
        if isinstance(change, Replace):
            text = render(change)
        elif text is not None:
            text = apply_edits(text, edits_to_make(parse(text), change))
    return text


def edits_to_make(plan: Plan, change: ChecklistChange) -> list[Edit]:
    """The edits that make a change, or none once it is made. A move edits only boxes."""
    patch = Patch(plan.text)
    if isinstance(change, Replace):
        last = len(patch.lines) - 1
        end = (last + 1, 0) if patch.end_of(last) else (last, patch.length(last))
        wanted = render(change)
        return [] if _with_lf(plan.text) == wanted else [Edit(Span(0, 0, *end), wanted)]
    task = _find(plan, change)
    if task is None or _state(task, patch) == "skipped":
        return []
    specs, boxes = [each.spec for each in plan.tasks], tuple(range(len(task.boxes)))
    if change.state == "completed":
        return edits_for(plan, [Tick(task.spec, boxes)], specs)
    # The mark takes the place of a tick only where the step has no open box.
    begun = next((index for index in boxes if not task.boxes[index].ticked), 0)
    edits = edits_for(plan, [Untick(task.spec, (begun,))], specs)
    marks = {edit.span: edit.text for edit in edits}
    for each in plan.tasks:
        for box in each.boxes:
            if box is task.boxes[begun] and not box.is_status:
                marks[inside(box)] = "-"
            elif patch.text_at(inside(box)) == "-":
                marks[inside(box)] = " "
    for span, mark in marks.items():
        patch.replace(span, mark)
    return patch.edits()


def _find(plan: Plan, move: Move) -> Task | None:
    texts = [_text(task) for task in plan.tasks]
    same = [index for index, text in enumerate(texts) if text == move.text]
    index = min(same, key=lambda index: abs(index - move.index), default=None)
    if index is None:
        index = match_steps([move.text], texts).get(0)
    return plan.tasks[index] if index is not None and plan.tasks[index].boxes else None


def _text(task: Task) -> str:
    own_box = task.boxes and task.boxes[0].span.line == task.span.line
    return unescape(task.boxes[0].text if own_box else task.spec.title)


def _state(task: Task, patch: Patch) -> StepState:
    if task.done:
        return "completed"
    if task.skip is not None:
        return "skipped"
    begun = any(patch.text_at(inside(box)) == "-" for box in task.boxes)
    return "in_progress" if begun else "pending"


def _with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
