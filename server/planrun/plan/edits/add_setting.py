"""The edits that write a key under `planrun:` in a plan's front matter."""

from planrun.plan.front_matter import read_front_matter
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.document import Document, LineKind
from planrun.plan.markdown.lines import indentation
from planrun.plan.model import Edit, Plan

_VALUE = late_regex(r"""["']?\w++["']?[ \t]*+:([ \t]*+[^\s,}#]*+)""")


def with_front_matter(plan: Plan) -> Document:
    document = Document.of(plan.text)
    read_front_matter(document)
    return document


def add_setting(document: Document, plan: Plan, setting: str) -> Edit:
    """Adds `key: value`, and the front matter or its `planrun:` key if those are missing."""
    front_lines, ours = document.kinds.count(LineKind.FRONT_MATTER), plan.setting_spans.get(())
    if not front_lines:
        return _above(document, 0, "---", "planrun:", f"  {setting}", "---")
    if ours is None:
        return _above(document, front_lines - 1, "planrun:", f"  {setting}")
    line = document.lines[ours.line]
    if (brace := line.partition("#")[0].find("{", ours.column)) >= 0:
        comma = "" if line[brace + 1 :].lstrip().startswith("}") else ", "
        return Edit(document.span(ours.line, brace + 1, brace + 1), setting + comma)
    below = document.next_filled(ours.line, front_lines - 1) or ours.line
    return _above(document, ours.line + 1, (indentation(document.lines[below]) or "  ") + setting)


def set_reading(plan: Plan, reading: str) -> Edit:
    document, key = with_front_matter(plan), plan.setting_spans.get(("reading",))
    if key and (written := _VALUE.match(document.lines[key.line], key.column)):
        return Edit(document.span(key.line, *written.span(1)), f" {reading}")
    return add_setting(document, plan, f"reading: {reading}")


def _above(document: Document, line: int, *added: str) -> Edit:
    return Edit(document.span(line, 0, 0), "".join(text + document.line_end for text in added))
