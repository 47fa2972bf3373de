"""Keeps a plan from running where a wrong encoding has changed what it asks for."""

import re
from collections.abc import Iterator, Mapping

from planrun.plan.attributes.table import ATTRIBUTES
from planrun.plan.encoding import MISREAD, UNREADABLE, how_to_mend
from planrun.plan.markdown.lines import bare_lines
from planrun.plan.model import Diagnostic, Plan, Severity, Span

_NOT_ASCII_WORD = re.compile(r"[^\0-\x7f]++")
# Each looks through the whole file, so their number is bounded to keep the parse linear.
_MAX_REPORTS = 20


def garbled_text(plan: Plan, meant: Plan) -> list[Diagnostic]:
    """Compares `plan` with `meant`, which is parsed from `as_meant(plan.text)`."""
    lines, meant_lines = bare_lines(plan.text), bare_lines(meant.text)
    flagged = [at for at, line in enumerate(lines) if UNREADABLE.search(line)]
    misread = [at for at in flagged if MISREAD.search(lines[at])]

    def report(at: int, severity: Severity, code: str, problem: str) -> Diagnostic:
        span = Span(at, 0, at, len(lines[at]))
        return Diagnostic(span, severity, code, f"{problem} {how_to_mend(lines, at)}")

    as_read = dict(_exact_values(plan))
    changed = [
        (value, first, meant_lines)
        for value, first in _exact_values(meant)
        if "\ufffd" in value or not (value.isascii() or value in as_read)
    ]
    # A no-break space is meant as a plain one, so it shows only in the value as it was read.
    changed = changed or [(value, at, lines) for value, at in as_read.items() if "\ufffd" in value]
    if changed:
        places = {_line_of(*each) for each in changed[:_MAX_REPORTS]}
        problem = "The command, path or setting on this line is garbled, so the plan cannot run."
        return [report(at, "error", "garbled-command", problem) for at in sorted(places)]
    if _reading(plan) != _reading(meant):
        problem = "Garbled characters change the plan's tasks or attributes, so it cannot run."
        return [report((misread or flagged)[0], "error", "garbled-text", problem)]
    for task in plan.tasks:
        is_for_an_agent = task.spec.kind == "agent" and not (task.done or task.skip)
        if is_for_an_agent and MISREAD.search(task.spec.text):
            at = next((at for at in misread if at >= task.span.line), task.span.line)
            return [report(at, "error", "garbled-text", "The agent would get this line garbled.")]
    problem = "This line is garbled, and would be so in prompts and commit messages."
    return [report(at, "warning", "garbled-text", problem) for at in misread[:1]]


def _exact_values(plan: Plan) -> Iterator[tuple[str, int]]:
    """Each command, path, name and setting, with a line at or above the one that it is on."""
    fields = {row.name: row.spec_field for row in ATTRIBUTES.values()} | {"files": "files"}
    for task in plan.tasks:
        for name, field in fields.items():
            if field:
                line = task.attribute_spans.get(name, task.span).line
                yield from ((value, line) for value in _strings(getattr(task.spec, field)))
    yield from plan.check_lines.items()
    for key, setting in (plan.settings or {}).items():
        line = plan.setting_spans.get((key,), plan.setting_spans[()]).line
        yield from ((value, line) for value in _strings(setting))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for each in value.items() if isinstance(value, Mapping) else value:
            yield from _strings(each)


def _line_of(value: str, first: int, lines: list[str]) -> int:
    word = _NOT_ASCII_WORD.search(value)
    return next((at for at in range(first, len(lines)) if word and word[0] in lines[at]), first)


def _reading(plan: Plan) -> object:
    """What decides a run, apart from prose. A garbled `[✅]` or full-width colon changes it."""
    tasks = [
        (task.span.line, task.done, task.spec.kind, *task.attribute_spans) for task in plan.tasks
    ]
    return tasks, list(_exact_values(plan))
