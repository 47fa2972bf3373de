"""The edit that gives a plan a check."""

import json
from collections.abc import Iterator

from planrun.plan.edits.patch import apply_edits
from planrun.plan.front_matter import read_front_matter
from planrun.plan.markdown.document import Document, LineKind
from planrun.plan.markdown.inline import as_code
from planrun.plan.markdown.lines import indentation
from planrun.plan.model import Edit, Fix, Plan
from planrun.plan.parse import parse


def add_check_fix(plan: Plan, command: str) -> Fix:
    """Adds a first check: to the front matter if it fits, else as Validation Commands."""
    document = Document.of(plan.text)
    read_front_matter(document)
    # YAML has too many layouts to tell by looking whether an added line fits, so each is tried.
    fitting = (
        edit
        for edit in _in_front_matter(document, plan, command)
        if (parse(apply_edits(plan.text, [edit])).settings or {}).get("checks") == [command]
    )
    edit = next(fitting, None) or _as_section(document, plan, command)
    return Fix(f"Add the check {as_code(command)}", (edit,))


def _in_front_matter(document: Document, plan: Plan, command: str) -> Iterator[Edit]:
    value = json.dumps([command], ensure_ascii=False)
    setting = f"checks: {value}"
    front_lines = document.kinds.count(LineKind.FRONT_MATTER)
    ours, checks = plan.setting_spans.get(()), plan.setting_spans.get(("checks",))
    if not front_lines:
        yield _above(document, 0, "---", "planrun:", f"  {setting}", "---")
    elif ours is None:
        yield _above(document, front_lines - 1, "planrun:", f"  {setting}")
    elif checks:
        if (start := document.lines[checks.line].find("[]", checks.column)) >= 0:
            yield Edit(document.span(checks.line, start, start + 2), value)
    else:
        below = document.next_filled(ours.line, front_lines - 1) or ours.line
        indent = indentation(document.lines[below]) or "  "
        yield _above(document, ours.line + 1, indent + setting)


def _above(document: Document, line: int, *added: str) -> Edit:
    return Edit(document.span(line, 0, 0), "".join(text + document.line_end for text in added))


def _as_section(document: Document, plan: Plan, command: str) -> Edit:
    last = len(document.lines) - 1
    closing = [plan.closer] if plan.closer else []
    added = [*closing, "", "## Validation Commands", "", f"- {as_code(command)}"]
    end = document.span(last, len(document.lines[last]))
    return Edit(end, "".join(document.line_end + text for text in added))
