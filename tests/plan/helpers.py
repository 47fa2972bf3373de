from pathlib import Path
from textwrap import dedent

from planrun.plan.edits.apply_marks import apply_marks
from planrun.plan.edits.marks import Tick
from planrun.plan.edits.patch import apply_edits
from planrun.plan.edits.ticks import edits_for
from planrun.plan.markdown.lines import split_lines
from planrun.plan.parse import parse

DOCS = Path(__file__).parents[2] / "docs" / "plans.md"
LITERALLY = "---\nplanrun:\n  reading: literal\n---\n"


def md(text):
    """An indented fixture as a file would hold it."""
    return dedent(text[1:]) if text.startswith("\n ") else text


def read(text):
    return parse(md(text))


def specs(text):
    return [task.spec for task in read(text).tasks]


def section(body, title="Do it"):
    return f"### Task 1: {title}\n{body}\n\n- [ ] step\n"


def tick(spec):
    return Tick(spec, tuple(range(len(spec.steps))))


def covered(text, span):
    assert span.line == span.end_line
    return split_lines(text)[span.line][span.column : span.end_column]


def assert_reads(text, **expected):
    """Each keyword is a field of the spec, with its value for every task. No diagnostics."""
    plan = read(text)
    assert plan.diagnostics == ()
    assert {name: [getattr(t.spec, name) for t in plan.tasks] for name in expected} == expected


def assert_reports(text, *expected):
    """Each expectation is (severity, code, the text under the squiggle)."""
    plan = read(text)
    found = [(d.severity, d.code, covered(plan.text, d.span)) for d in plan.diagnostics]
    assert found == list(expected)


def assert_fix(before, after):
    plan = read(before)
    fix = next(fix for found in plan.diagnostics for fix in found.fixes)
    assert apply_edits(plan.text, fix.edits) == md(after)
    assert read(after).diagnostics == ()


def assert_marks(before, marks, after, known=()):
    """The marks turn one text into the other, and then hold."""
    assert apply_marks(md(before), marks, known) == md(after)
    assert edits_for(read(after), marks, known) == []
