"""Every dialect, saved in the ways that editors and people save files."""

import codecs
import re

import pytest

from planrun.plan.edits.apply_marks import apply_marks
from planrun.plan.encoding import decode
from planrun.plan.parse import parse
from tests.plan.helpers import tick
from tests.plan.samples import CURSOR, MARKDOWN

SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "mixed": lambda text: text.replace("\n", "\r\n", 3).encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16-le": lambda text: codecs.BOM_UTF16_LE + text.encode("utf-16-le"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "no-break-spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "blank-lines-on-top": lambda text: f"\n\n{text}".encode(),
    "no-final-newline": lambda text: text.rstrip().encode(),
    "trailing-spaces": lambda text: text.replace("\n", "  \n").encode(),
}
TYPED = {
    "tabs": lambda text: re.sub(r"(?m)^(  )+", lambda m: "\t" * (len(m[0]) // 2), text),
    "tab-after-bullet": lambda text: re.sub(r"(?m)^( *)(- )?", r"\1\1\2", text).replace(
        "- [", "-\t["
    ),
    "capital-x": lambda text: text.replace("[x]", "[X]"),
    "empty-box": lambda text: text.replace("[ ]", "[]"),
    "stars": lambda text: re.sub(r"(?m)^(\s*)- ", r"\1* ", text),
    "full-width-colons": lambda text: re.sub(r"(?<=\w): ", "：", text),
    "upper-case": str.upper,
    "lower-case": str.lower,
    "title-on-top": lambda text: f"# My plan\n\n{text}",
}


def reading(plan):
    tasks = [
        (s.id, s.kind, s.depends_on, s.files, s.checks, s.gate_before, s.optional, s.expect_fail,
         s.defer_checks, s.checkpoint, [box.ticked for box in task.boxes])
        for task in plan.tasks
        for s in [task.spec]
    ]  # fmt: skip
    groups = [(group.id, group.task_ids) for group in plan.groups]
    return repr((plan.dialect, tasks, groups, len(plan.other_boxes), plan.diagnostics)).lower()


def ticked(text):
    return apply_marks(text, [tick(task.spec) for task in parse(text).tasks])


@pytest.mark.parametrize("form", SAVED)
@pytest.mark.parametrize("dialect", [*MARKDOWN, "cursor"])
def test_saved(dialect, form):
    clean = MARKDOWN.get(dialect, CURSOR)
    text, encoding = decode(SAVED[form](clean))
    assert parse(clean).dialect == dialect
    assert reading(parse(text)) == reading(parse(clean))
    assert encoding.encode(ticked(text)) == SAVED[form](ticked(clean))


@pytest.mark.parametrize("form", TYPED)
@pytest.mark.parametrize("dialect", MARKDOWN)
def test_typed(dialect, form):
    text = TYPED[form](MARKDOWN[dialect])
    assert reading(parse(text)) == reading(parse(MARKDOWN[dialect]))
    assert all(task.done for task in parse(ticked(text)).tasks)
