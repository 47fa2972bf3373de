"""What can be typed at a place in a plan: an attribute, a value, or a task's id."""

import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

from planrun.plan.attributes.syntax import read_labelled
from planrun.plan.attributes.table import ATTRIBUTES, TODO_KEYS, Attribute
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import LineKind
from planrun.plan.model import Plan, Span
from planrun.plan.parse import Parsed, Parser
from planrun.plan.tasks.build import TaskDraft

_OPENING = r"[ \t]*+(?:[-+*][ \t]++)?(?:\*\*|__)?"
_KEY = late_regex(rf"{_OPENING}([A-Za-z]*+)")
_VALUE = late_regex(rf"{_OPENING}([A-Za-z]++)(?:\*\*|__)?:(?:\*\*|__)?[ \t]*+([\w.-]*+)")
_IDS = late_regex(
    rf"(?:^{_OPENING}(?:depends[ _-]?on|dependencies)[*_]*+:|\((?:depends on|after) |_depends_?:)"
    r"(?P<listed>[^\])]*?)(?P<typed>[\w.-]*+)$",
    re.IGNORECASE,
)
_LIST_ENTRY = late_regex(r"[ \t]++-[ \t]++([\w.-]*+)")
_LISTS_IDS = late_regex(r"[ \t-]*+(?:dependencies|dependsOn):[ \t]*+")
_LONGEST_LINE = 2000


class Expected(NamedTuple):
    what: Literal["key", "value", "id"]
    span: Span
    """The part of the word that is already typed."""
    words: tuple[str, ...]
    """The keys or ids that fit; for a value, its key."""
    in_yaml: bool
    plan: Plan
    """The plan that the ids belong to."""


def may_expect(before: str) -> bool:
    """Whether completion could apply after this text, judged without a parse."""
    forms = (_KEY.fullmatch, _VALUE.fullmatch, _IDS.search, _LIST_ENTRY.fullmatch)
    return len(before) < _LONGEST_LINE and any(form(before) for form in forms)


def expected_at(parsed: Parsed, line: int, column: int) -> Expected | None:
    document = parsed.skeleton.document
    # The empty line after the last line end is one to the editor, though not to the parser.
    text = document.lines[line] if line < len(document.lines) else ""
    if text and document.kinds[line] is LineKind.FRONT_MATTER and parsed.plan.dialect != "cursor":
        # One line that is half typed makes all of the YAML unreadable.
        others = [*document.lines[:line], "", *document.lines[line + 1 :]]
        parsed = Parser().parse("\n".join(others))
    before, draft = text[:column], _task_around(parsed, line, text)
    if draft is None or not may_expect(before):
        return None
    in_yaml = draft.outline.entry is not None

    def expect(what: Literal["key", "value", "id"], typed: str, *words: str) -> Expected:
        span = Span(line, len(before) - len(typed), line, column)
        return Expected(what, span, words, in_yaml, parsed.plan)

    if found := _IDS.search(before):
        listed = set(re.findall(r"[\w.-]++", found["listed"]))
        return expect("id", found["typed"], *_ids(parsed, draft, listed))
    if in_yaml and (found := _LIST_ENTRY.fullmatch(before)):
        above = range(line - 1, draft.outline.line - 1, -1)
        lines = (document.lines[at] for at in above)
        key = next((each for each in lines if not _LIST_ENTRY.fullmatch(each)), "")
        if not _LISTS_IDS.fullmatch(key):
            return None
        return expect("id", found[1], *_ids(parsed, draft, set()))
    if line == draft.outline.line:
        return None
    allowed = _keys_allowed(parsed, draft, line)
    if found := _VALUE.fullmatch(before):
        name = next((name for name in allowed if name.lower() == found[1].lower()), None)
        return expect("value", found[2], name) if name else None
    if found := _KEY.fullmatch(before):
        given = draft.attributes.values
        unused = (name for name, row in allowed.items() if row.repeats or name not in given)
        return expect("key", found[1], *unused)
    return None


def _task_around(parsed: Parsed, line: int, text: str) -> TaskDraft | None:
    """The task at a line, or just above it: a half-typed line may not be part of it yet."""
    document = parsed.skeleton.document
    draft = next((d for d in reversed(parsed.drafts) if d.outline.line <= line), None)
    kind = document.kinds[line] if line < len(document.kinds) else LineKind.BLANK
    if draft is None or kind in (LineKind.CODE, LineKind.HTML):
        return None
    task = draft.outline
    is_todo = task.entry is not None and task.entry.slot.in_yaml
    if (kind is LineKind.FRONT_MATTER) != is_todo or (task.entry and not is_todo):
        return None
    if line <= task.end_line:
        return draft
    adjoins = document.next_filled(task.end_line, min(line, len(document.lines)) - 1) is None
    is_section = task.item is None and task.entry is None
    return draft if adjoins and (is_section or text.startswith((" ", "\t"))) else None


def _keys_allowed(parsed: Parsed, draft: TaskDraft, line: int) -> Mapping[str, Attribute]:
    if draft.outline.entry:
        return TODO_KEYS
    document = parsed.skeleton.document
    for at in range(draft.outline.title_end + 1, min(line, len(document.lines))):
        if document.kinds[at] is LineKind.TEXT:
            label = read_labelled(document, at)
            if not (label and label.name):
                return {name: row for name, row in ATTRIBUTES.items() if row.anywhere}
    return ATTRIBUTES


def _ids(parsed: Parsed, draft: TaskDraft, listed: set[str]) -> list[str]:
    ids = parsed.skeleton.ids
    return [name for name in (*ids.tasks, *ids.groups) if name != draft.id and name not in listed]
