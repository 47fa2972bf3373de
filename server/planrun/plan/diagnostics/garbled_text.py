"""Keeps a plan from running where a stray byte has changed what it asks for."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import islice

from planrun.plan.attributes.table import ATTRIBUTES
from planrun.plan.encoding import Encoding, as_utf8
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.lines import bare_lines
from planrun.plan.model import Diagnostic, Plan, Severity, Span

_DAMAGED = late_regex("[\ufffd\x80-\x9f]")
_NOT_ASCII = late_regex(r"[^\0-\x7f]++")
_MAX_REPORTS = 20


def garbled_text(plan: Plan, encoding: Encoding, parse: Callable[[str], Plan]) -> list[Diagnostic]:
    """`plan` was read in `encoding`. `parse` is for seeing what it would say as UTF-8."""
    hides_utf8 = encoding.hides_utf8(plan.text)
    if not hides_utf8 and not _DAMAGED.search(plan.text):
        return []
    from ftfy.badness import is_bad

    lines = bare_lines(plan.text)
    # Real Windows-1252 can spell a UTF-8 character by chance, as the end of „Gruß“ does.
    mixed = hides_utf8 and is_bad(plan.text)
    advice = how_to_mend(plan.text) if hides_utf8 else "Retype it, and save the file as UTF-8."

    def report(at: int, severity: Severity, code: str, problem: str) -> Diagnostic:
        return Diagnostic(Span(at, 0, at, len(lines[at])), severity, code, f"{problem} {advice}")

    # A garbled value can make its YAML unreadable, so that only the UTF-8 reading has it.
    meant = parse(as_utf8(plan.text)) if mixed else plan
    suspects = (
        _line_of(value, first, reading)
        for reading in (plan, meant)
        for value, first in _exact_values(reading)
        if (mixed and not value.isascii()) or _DAMAGED.search(value) or encoding.hides_utf8(value)
    )
    if garbled := sorted(set(islice(suspects, _MAX_REPORTS))):
        problem = "The command, path or setting on this line is garbled, so the plan cannot run."
        return [report(at, "error", "garbled-command", problem) for at in garbled]
    if not mixed:
        return []
    misread = [at for at, line in enumerate(lines) if encoding.hides_utf8(line)]
    if _reading(plan) != _reading(meant):
        problem = "Garbled characters change the plan's tasks or attributes, so it cannot run."
        return [report(misread[0], "error", "garbled-text", problem)]
    for task in plan.tasks:
        is_for_an_agent = task.spec.kind == "agent" and not (task.done or task.skip)
        if is_for_an_agent and encoding.hides_utf8(task.spec.text):
            at = next((at for at in misread if at >= task.span.line), task.span.line)
            return [report(at, "error", "garbled-text", "The agent would get this line garbled.")]
    problem = "This line is garbled, and would be so in prompts and commit messages."
    return [report(misread[0], "warning", "garbled-text", problem)]


def how_to_mend(text: str) -> str:
    """Names the line of the stray byte in a UTF-8 file that was read as Windows-1252."""
    line = len(bare_lines(re.split("[\udc80-\udcff]", as_utf8(text, "surrogateescape"))[0] + "?"))
    return (
        f"Line {line} has a character that is not valid UTF-8. "
        "Open the file as UTF-8, retype that character, and save it."
    )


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


def _line_of(value: str, first: int, plan: Plan) -> int:
    """The line, from `first` on, that has the part of `value` which is not ASCII."""
    lines, [word, *_] = bare_lines(plan.text), _NOT_ASCII.findall(value)
    return next((at for at in range(first, len(lines)) if word in lines[at]), first)


def _reading(plan: Plan) -> object:
    """What decides a run, apart from prose. A garbled `[✅]` or full-width colon changes it."""
    tasks = [
        (task.span.line, task.done, task.spec.kind, *task.attribute_spans) for task in plan.tasks
    ]
    return tasks, list(_exact_values(plan))
