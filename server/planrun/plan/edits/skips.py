"""Writes and removes a task's `skip:` line."""

import json

from planrun.plan.edits.patch import Patch
from planrun.plan.markdown.inline import escape
from planrun.plan.model import Edit, Span, Task


def set_skip(patch: Patch, task: Task, reason: str | None) -> None:
    if task.slot.in_yaml:
        _set_yaml_skip(patch, task, reason)
    elif reason is None:
        patch.delete(task.skip_lines)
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
