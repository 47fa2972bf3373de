"""Turns marks into the smallest edits. Every other byte stays as it was."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from msgspec import structs

from planrun.plan.attributes.inline import as_inline
from planrun.plan.attributes.table import NO_REASON
from planrun.plan.edits.marks import Mark, Note, Skip, Tick, Unnote, Unskip, Untick
from planrun.plan.edits.patch import Patch, apply_edits
from planrun.plan.execution_notes import CLOSED_ABOVE, HEADING
from planrun.plan.markdown.checkboxes import inside
from planrun.plan.markdown.inline import escape, one_line
from planrun.plan.model import Box, Edit, Plan, Span, Task, TaskSpec
from planrun.plan.parse import parse, read_as
from planrun.plan.tasks.boxless import is_boxless, same_work, title_step
from planrun.plan.tasks.matching import match_steps, match_tasks


def edits_for(plan: Plan, marks: Sequence[Mark], known: Sequence[TaskSpec] = ()) -> list[Edit]:
    """Sorted edits to `plan.text` that do not overlap; none if every mark holds already.

    Later marks win. `known` is all of the run's tasks: each claims its own place in the plan, so
    that the mark of a task that is gone cannot land on a look-alike.
    """
    marked = [mark.task for mark in marks if not isinstance(mark, Note | Unnote)]
    plan = read_as(plan, reading_of([*known[:1], *marked[:1]]))
    places = locate(plan, marked, known)
    ticks: dict[Box, bool] = {}
    skips: dict[int, str | None] = {}
    notes: dict[str, bool] = {}
    for mark in marks:
        if isinstance(mark, Note | Unnote):
            notes[one_line(mark.text)] = isinstance(mark, Note)
        elif (place := places.get(mark.task)) is None:
            continue
        elif isinstance(mark, Skip):
            skips[place] = one_line(mark.reason) or NO_REASON
        elif isinstance(mark, Unskip):
            skips[place] = None
        else:
            ticks |= dict.fromkeys(boxes_of(mark, plan.tasks[place]), isinstance(mark, Tick))

    patch = Patch(plan.text)
    tick = tick_character(plan, patch)
    changes = {box: ticked for box, ticked in ticks.items() if box.ticked != ticked}
    for box, ticked in (changes | group_ticks(plan, changes)).items():
        patch.replace(inside(box), _filling(box, tick if ticked else None))
    for place, reason in skips.items():
        set_skip(patch, plan.tasks[place], reason)
    notes.pop("", None)
    # A plan past a limit was not read, so what it already holds is unknown.
    if plan.tasks or any(found.code == "no-tasks" for found in plan.errors):
        _set_notes(patch, plan, notes)
    return patch.edits()


def reading_of(specs: Sequence[TaskSpec]) -> str | None:
    """The reading that these tasks come from, and that their marks must be made in."""
    return specs[0].reading if specs else None


def restore_ticks(edited: str, original: str, reading: str | None = None) -> str:
    """`edited`, with each box as it is in `original`, and new boxes open."""
    before, after = parse(original, reading), parse(edited, reading)
    sources: dict[Box, Box] = {}
    pairs = match_tasks([task.spec for task in before.tasks], [task.spec for task in after.tasks])
    for old, new in pairs.items():
        task = before.tasks[old]
        for step, box in boxes_by_step(task.spec, after.tasks[new]).items():
            sources[box] = task.boxes[step]
    old_texts, new_texts = ([box.text for box in plan.other_boxes] for plan in (before, after))
    for old, new in match_steps(old_texts, new_texts).items():
        sources[after.other_boxes[new]] = before.other_boxes[old]

    source_text, patch = Patch(original), Patch(edited)
    for box in _all_boxes(after):
        source = sources.get(box)
        if source and source.is_status == box.is_status:
            patch.replace(inside(box), source_text.text_at(inside(source)))
        elif box.ticked:
            patch.replace(inside(box), _filling(box, None))
    return apply_edits(edited, patch.edits())


def locate(
    plan: Plan, marked: Iterable[TaskSpec], known: Sequence[TaskSpec]
) -> dict[TaskSpec, int]:
    """The index in the plan of each marked task that is still there."""
    pool = list(known)
    by_id = {task.id: index for index, task in enumerate(pool)}
    in_pool = {task: index for index, task in enumerate(pool)}
    for task in marked:
        if task in in_pool:
            continue
        # A mark may hold an earlier wording of a known task, and the two must not compete.
        namesake = by_id.get(task.id)
        if namesake is not None and match_tasks([task], [pool[namesake]]):
            in_pool[task] = namesake
        else:
            in_pool[task] = by_id[task.id] = len(pool)
            pool.append(task)
    pairs = match_tasks(pool, [task.spec for task in plan.tasks])
    return {task: pairs[index] for task, index in in_pool.items() if index in pairs}


def without_a_place(
    plan: Plan, marks: Mapping[str, Mark], known: Sequence[TaskSpec]
) -> dict[str, Tick]:
    """By the same names: of each tick, the steps that this text has no box for."""
    ticks = {name: mark for name, mark in marks.items() if isinstance(mark, Tick)}
    plan = read_as(plan, reading_of(known))
    places, found = locate(plan, [tick.task for tick in ticks.values()], known), {}
    for name, tick in ticks.items():
        place = places.get(tick.task)
        boxes = {} if place is None else boxes_by_step(tick.task, plan.tasks[place])
        if steps := tuple(step for step in tick.steps if step not in boxes):
            found[name] = Tick(tick.task, steps)
    return found


def boxes_of(mark: Tick | Untick, task: Task) -> list[Box]:
    """The boxes that a mark is for, in its task as that is worded now."""
    boxes = boxes_by_step(mark.task, task)
    found = [boxes[step] for step in mark.steps if step in boxes]
    # The box that a task with none is given stands for all of its work.
    own = title_step(task.spec) if is_boxless(mark.task) else None
    return (
        [*found, task.boxes[own]] if own is not None and same_work(mark.task, task.spec) else found
    )


def boxes_by_step(spec: TaskSpec, task: Task) -> dict[int, Box]:
    pairs = match_steps([step.text for step in spec.steps], [step.text for step in task.spec.steps])
    has_own_box = any(box.is_status or box.span.line == task.span.line for box in task.boxes[:1])
    had_own_box = bool(spec.steps) and spec.steps[0].text == spec.title
    if has_own_box and had_own_box and 0 not in pairs.values():
        pairs.setdefault(0, 0)
    return {old: task.boxes[new] for old, new in pairs.items()}


def _all_boxes(plan: Plan) -> list[Box]:
    return [*(box for task in plan.tasks for box in task.boxes), *plan.other_boxes]


def tick_character(plan: Plan, patch: Patch) -> str:
    used = [patch.text_at(inside(box)) for box in _all_boxes(plan) if box.ticked]
    return "X" if used.count("X") > used.count("x") else "x"


def _filling(box: Box, tick: str | None) -> str:
    if box.words:
        return box.words[tick is None]
    return tick or " "


def _set_notes(patch: Patch, plan: Plan, wanted: Mapping[str, bool]) -> None:
    notes = plan.notes
    present = {text for _, text in notes.entries} if notes else set()
    added = [escape(text) for text, keep in wanted.items() if keep and text not in present]
    if notes is None:
        if added:
            closing = [plan.closer, CLOSED_ABOVE] if plan.closer else []
            bullets = [f"- {text}" for text in added]
            patch.insert_after(len(patch.lines) - 1, [*closing, "", HEADING, "", *bullets])
        return
    removed = [line for line, text in notes.entries if wanted.get(text) is False]
    if removed and not added and notes.only_entries and len(removed) == len(notes.entries):
        patch.delete(range(notes.line, notes.end_line + 1))
        return
    patch.delete(removed)
    if added:
        bullets = [notes.slot.prefix + text for text in added]
        patch.insert_after(notes.slot.after_line, ["", *bullets] if notes.slot.padded else bullets)


def group_ticks(plan: Plan, changes: Mapping[Box, bool]) -> dict[Box, bool]:
    """The group boxes that must follow `changes`. Other groups keep what a person set."""
    boxed = [(group.box, group.task_ids) for group in plan.groups if group.box]
    if not boxed or not changes:
        return {}
    tasks = {task.id: task for task in plan.tasks}
    found = {}
    for box, ids in boxed:
        members = [tasks[name] for name in ids]
        required = [task for task in members if not task.spec.optional] or members
        made = {changes[step] for task in required for step in task.boxes if step in changes}
        if not made:
            continue
        done = all(_is_done(task, changes) for task in required if task.boxes)
        if done in made and done != box.ticked:
            found[box] = done
    return found


def _is_done(task: Task, changes: Mapping[Box, bool]) -> bool:
    boxes = tuple(structs.replace(box, ticked=changes.get(box, box.ticked)) for box in task.boxes)
    return replace(task, boxes=boxes).done


def set_skip(patch: Patch, task: Task, reason: str | None) -> None:
    if task.slot.in_yaml:
        _set_yaml_skip(patch, task, reason)
    elif reason is None:
        patch.delete(task.skip_lines)
        patch.add(task.unskip)
    elif task.skip and "skip" not in task.attribute_spans:
        # Its author has cancelled it, in words of their own.
        return
    elif task.slot.column is not None:
        _set_inline_skip(patch, task, task.slot.column, reason)
    elif task.skip is None:
        line = f"{task.slot.prefix}skip: {escape(reason)}"
        patch.insert_after(task.slot.after_line, ["", line, ""] if task.slot.padded else [line])
    elif task.skip != reason:
        span = task.attribute_spans["skip"]
        has_value = any(colon in patch.lines[span.line][: span.column] for colon in ":：")
        if has_value:
            patch.replace(span, escape(reason))
        else:
            end = patch.length(span.line)
            patch.replace(Span(span.line, end, span.line, end), f" {escape(reason)}")


def _set_inline_skip(patch: Patch, task: Task, column: int, reason: str) -> None:
    if task.skip != reason:
        line = task.slot.after_line
        span = task.unskip[-1].span if task.skip else Span(line, column, line, column)
        patch.replace(span, as_inline(f"skip: {escape(reason)}"))


def _set_yaml_skip(patch: Patch, task: Task, reason: str | None) -> None:
    slot, entry = task.slot, f"skip: {json.dumps(reason, ensure_ascii=False)}"
    if reason is None:
        patch.add(task.unskip)
    elif task.skip == reason:
        return
    elif "skip" in task.attribute_spans and slot.column is None:
        # The last edit takes the old reason out, whatever its style and however many its lines.
        old = task.unskip[-1].span
        whole_lines = old.column == patch.length(old.line)
        line_break = patch.end_of(old.line) + slot.prefix
        patch.add([Edit(old, line_break + entry if whole_lines else entry + line_break)])
    elif "skip" in task.attribute_spans:
        patch.add([Edit(task.unskip[-1].span, f"{entry}, ")])
    elif slot.column is None:
        patch.insert_after(slot.after_line, [slot.prefix + entry])
    else:
        at = Span(slot.after_line, slot.column, slot.after_line, slot.column)
        patch.replace(at, f"{entry}, ")
