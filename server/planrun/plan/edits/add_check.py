"""The edit that gives a plan a check."""

import json
from collections.abc import Iterator

from planrun.plan.edits.add_setting import add_setting, with_front_matter
from planrun.plan.edits.patch import apply_edits
from planrun.plan.markdown.document import Document
from planrun.plan.markdown.inline import as_code
from planrun.plan.model import Edit, Fix, Plan
from planrun.plan.parse import parse


def add_check_fix(plan: Plan, command: str) -> Fix:
    """Adds a first check: to the front matter if it fits, else as Validation Commands."""
    document = with_front_matter(plan)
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
    if (checks := plan.setting_spans.get(("checks",))) is None:
        yield add_setting(document, plan, f"checks: {value}")
    elif (start := document.lines[checks.line].find("[]", checks.column)) >= 0:
        yield Edit(document.span(checks.line, start, start + 2), value)


def _as_section(document: Document, plan: Plan, command: str) -> Edit:
    last = len(document.lines) - 1
    closing = [plan.closer] if plan.closer else []
    added = [*closing, "", "## Validation Commands", "", f"- {as_code(command)}"]
    end = document.span(last, len(document.lines[last]))
    return Edit(end, "".join(document.line_end + text for text in added))
