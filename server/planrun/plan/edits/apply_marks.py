"""Applies marks to a plan's text.

Each task of a run adds one more tick to the same text. Parsing the plan each time would make the
run quadratic in its length, so the last few results are cached with the place of every box.
"""

from collections import deque
from collections.abc import Sequence
from functools import cached_property

from planrun.plan.edits.marks import Mark, Tick
from planrun.plan.edits.patch import Patch, apply_edits
from planrun.plan.edits.ticks import (
    boxes_of,
    edits_for,
    group_ticks,
    locate,
    reading_of,
    tick_character,
)
from planrun.plan.markdown.checkboxes import inside
from planrun.plan.model import Box, Edit, Plan, TaskSpec
from planrun.plan.parse import parse


class _TickableText:
    """A text that is parsed once and ticked many times, as a tick moves no other character."""

    def __init__(self, text: str, known: Sequence[TaskSpec]) -> None:
        self.text, self.known = text, list(known)
        self._ticked: dict[Box, bool] = {}

    @cached_property
    def _parsed(self) -> tuple[Plan, dict[TaskSpec, int], str]:
        """The plan before these ticks, each known task's index in it, and its tick character."""
        plan = parse(self.text, reading_of(self.known))
        return plan, locate(plan, (), self.known), tick_character(plan, Patch(self.text))

    def tick(self, marks: Sequence[Mark]) -> bool:
        """Applies the marks if all are one-character ticks. Otherwise returns False."""
        ticks = [mark for mark in marks if isinstance(mark, Tick)]
        if len(ticks) < len(marks):
            return False
        plan, places, character = self._parsed
        boxes: list[Box] = []
        for mark in ticks:
            if mark.task not in places:
                return False
            boxes += boxes_of(mark, plan.tasks[places[mark.task]])
        fresh = {box: True for box in boxes if not box.ticked and box not in self._ticked}
        if not fresh:
            return True
        groups = group_ticks(plan, self._ticked | fresh)
        changes = [*fresh, *(box for box in groups if box not in self._ticked)]
        if any(box.is_status or box.span.end_column - box.span.column != 3 for box in changes):
            return False
        self._ticked |= dict.fromkeys(changes, True)
        self.text = apply_edits(self.text, [Edit(inside(box), character) for box in changes])
        return True


_cache: deque[tuple[str, set[Mark], _TickableText]] = deque(maxlen=4)
"""For each recent call: its text, its marks and its result."""


def apply_marks(text: str, marks: Sequence[Mark], known: Sequence[TaskSpec] = ()) -> str:
    """The text with the marks applied. Later marks win. `known` is as for `edits_for`."""
    wanted = set(marks)
    tickable = _with_more_ticks(text, wanted, list(known))
    if tickable is None:
        edits = edits_for(parse(text, reading_of(known)), marks, known)
        tickable = _TickableText(apply_edits(text, edits), known)
    result = tickable.text
    if known:
        _cache.append((text, wanted, tickable))
    return result


def _with_more_ticks(text: str, marks: set[Mark], known: list[TaskSpec]) -> _TickableText | None:
    """Extends a cached result, if one fits. Popping it keeps other threads from using it."""
    for _ in range(len(_cache)):
        try:
            original, made, tickable = cached = _cache.popleft()
        except IndexError:
            break
        same_start = text == original and made <= marks
        more = list(marks - made if same_start else marks)
        fits = (same_start or text == tickable.text) and tickable.known == known
        if fits and (not more or tickable.tick(more)):
            return tickable
        _cache.append(cached)
    return None
