"""Finds the YAML at the top of a plan. Only its `planrun:` key holds settings."""

import re

from planrun.plan.front_matter.model import FrontMatter
from planrun.plan.late_regex import late_regex
from planrun.plan.markdown.checkboxes import BOX_LINE
from planrun.plan.markdown.document import Document, LineKind
from planrun.plan.model import Diagnostic

_STRAY_KEY = late_regex(r"planrun:[ \t]*+(?:$|\{)")


def read_front_matter(document: Document) -> FrontMatter:
    """Reads the front matter, and marks its lines in `document` so they are not Markdown."""
    body = _find(document)
    if body is None:
        return FrontMatter()
    document.kinds[: body.stop + 1] = [LineKind.FRONT_MATTER] * (body.stop + 1)
    # YAML is slow to load, and most plans have none.
    from planrun.plan.front_matter.reader import FrontMatterReader

    return FrontMatterReader(document, body).read()


def stray_settings(document: Document) -> list[Diagnostic]:
    """Reports `planrun:` settings outside the front matter, which would pass for prose."""
    keys = (at for at, line in enumerate(document.lines) if "planrun:" in line)
    if all(document.kinds[at] is LineKind.FRONT_MATTER for at in keys):
        return []
    after_rule = False
    for at, line in enumerate(document.lines):
        if document.kinds[at] in (LineKind.CODE, LineKind.HTML, LineKind.FRONT_MATTER):
            continue
        if after_rule and _STRAY_KEY.match(line):
            message = (
                "These settings are not read. Put them at the very top of the file, "
                "between two `---` lines."
            )
            return [Diagnostic(document.span(at), "error", "bad-front-matter", message)]
        after_rule = line.rstrip() == "---" or (after_rule and bool(line.strip()))
    return []


def _find(document: Document) -> range | None:
    lines = document.lines
    first = document.next_filled(-1, len(lines) - 1)
    if first is None or lines[first].rstrip() != "---":
        return None
    for at in range(first + 1, len(lines)):
        if lines[at].rstrip() in ("---", "..."):
            return range(first + 1, at)
        # A file may open with a rule; its tasks must not vanish up to the next one.
        if BOX_LINE.match(lines[at]) and not lines[at][0].isspace():
            return None
        if re.match(r"#{2,6} ++\w++ ++\d", lines[at]):
            return None
    return None
