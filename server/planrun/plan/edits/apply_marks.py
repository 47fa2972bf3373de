"""Applies marks to a plan's text.

Each task of a run adds one more tick to the same text. Parsing the plan each time would make the
run quadratic in its length, so the last few results are cached with the place of every box.
"""

from collections import deque
from collections.abc import Hashable, Sequence
from functools import cached_property

from planrun.plan.edits.marks import Mark, Tick
from planrun.plan.edits.patch import Patch, apply_edits
from planrun.plan.edits.ticks import boxes_by_step, edits_for, group_ticks, locate, tick_character
from planrun.plan.model import Box, Plan, Task, TaskSpec
from planrun.plan.parse import parse

_LONGEST_CACHED = 2_000_000


class _TickableText:
    """A text that is parsed once and ticked many times, as a tick moves no other character."""

    def __init__(self, text: str, known: Sequence[TaskSpec]) -> None:
        self.text, self.known = text, list(known)
        self._ticked: dict[Box, bool] = {}

    def tick(self, marks: Sequence[Mark]) -> bool:
        """Applies the marks if all are one-character ticks. Otherwise returns False."""
        boxes: list[Box] = []
        for mark in marks:
            if not isinstance(mark, Tick) or (task := self._tasks.get(id(mark.task))) is None:
                return False
            steps = boxes_by_step(mark.task, task)
            boxes += [steps[step] for step in mark.steps if step in steps]
        fresh = {box: True for box in boxes if not box.ticked and box not in self._ticked}
        if not fresh:
            return True
        groups = group_ticks(self._plan, self._ticked | fresh)
        changes = [*fresh, *(box for box in groups if box not in self._ticked)]
        if any(box.is_status or box.span.end_column - box.span.column != 3 for box in changes):
            return False
        lines = self._patch.lines
        for box in changes:
            line, at = lines[box.span.line], box.span.column + 1
            lines[box.span.line] = f"{line[:at]}{self._tick}{line[at + 1 :]}"
            self._ticked[box] = True
        self.text = "".join(lines)
        return True

    @cached_property
    def _plan(self) -> Plan:
        return parse(self.text)

    @cached_property
    def _patch(self) -> Patch:
        return Patch(self._plan.text)

    @cached_property
    def _tick(self) -> str:
        return tick_character(self._plan, Patch(self._plan.text))

    @cached_property
    def _tasks(self) -> dict[int, Task]:
        """The plan's tasks by the `id()` of their known spec, which is slow to hash."""
        places = locate(self._plan, (), self.known)
        return {id(spec): self._plan.tasks[places[spec]] for spec in self.known if spec in places}


_CachedResult = tuple[str, dict[Hashable, Mark], _TickableText]
"""A text, the marks that were applied to it, and the result."""
_cache: deque[_CachedResult] = deque(maxlen=4)


def apply_marks(text: str, marks: Sequence[Mark], known: Sequence[TaskSpec] = ()) -> str:
    """The text with the marks applied. Later marks win. `known` is as for `edits_for`."""
    named: dict[Hashable, Mark] = {
        (id(m.task), m.steps) if isinstance(m, Tick) else m: m for m in marks
    }
    tickable = _with_more_ticks(text, named, list(known))
    if tickable is None:
        tickable = _TickableText(apply_edits(text, edits_for(parse(text), marks, known)), known)
    result = tickable.text
    if known and len(text) <= _LONGEST_CACHED:
        _cache.append((text, named, tickable))
    return result


def _with_more_ticks(
    text: str, marks: dict[Hashable, Mark], known: list[TaskSpec]
) -> _TickableText | None:
    """Extends a cached result, if one fits. Popping it keeps other threads from using it."""
    for _ in range(len(_cache)):
        try:
            original, made, tickable = cached = _cache.popleft()
        except IndexError:
            break
        fresh = None
        if text == original and made.keys() <= marks.keys():
            fresh = [marks[name] for name in marks.keys() - made.keys()]
        elif text == tickable.text:
            fresh = list(marks.values())
        if fresh is not None and tickable.known == known and tickable.tick(fresh):
            return tickable
        _cache.append(cached)
    return None
