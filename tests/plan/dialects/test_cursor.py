import pytest

from planrun.plan.edits.apply_marks import apply_marks
from planrun.plan.edits.marks import Skip, Unskip, Untick
from planrun.plan.edits.ticks import restore_ticks
from tests.plan.helpers import (
    assert_fix,
    assert_marks,
    assert_reads,
    assert_reports,
    read,
    specs,
    tick,
)
from tests.plan.samples import CURSOR


def test_todos_are_tasks():
    assert_reads(
        CURSOR,
        id=["tokens", "toggle", "docs", "ship"],
        title=["Define the tokens: all", "Add the toggle", "Describe it", "Ship it"],
        depends_on=[(), ("tokens",), (), ("tokens", "docs")],
        gate_before=[False, False, False, True],
    )
    plan = read(CURSOR)
    assert (plan.dialect, plan.title, plan.recognisable) == ("cursor", "Dark mode", True)
    assert [(t.span.line, t.end_line, t.done) for t in plan.tasks] == [
        (4, 6, True), (7, 11, False), (12, 12, False), (13, 19, False),
    ]  # fmt: skip
    assert plan.prose == "Add a dark theme.\n\nKeep the contrast.\n- [ ] a wish"
    assert [box.why for box in plan.other_boxes] == ["not in a task"]


def test_a_tick_sets_the_status():
    done = CURSOR.replace("pending", "completed").replace("in_progress", "completed")
    assert_marks(CURSOR, [tick(spec) for spec in specs(CURSOR)], done)
    assert specs(done) == specs(CURSOR)
    assert restore_ticks(done, CURSOR) == CURSOR
    assert_marks(CURSOR, [Untick(specs(CURSOR)[0], (0,))], CURSOR.replace("completed", "pending"))


@pytest.mark.parametrize("index", range(4))
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_skip_keeps_the_yaml_valid_and_can_be_taken_back(index, end):
    text = original = CURSOR.replace("\n", end)
    spec = specs(text)[index]
    for reason in ['not "now": # later', "😀 [never]"]:
        text = apply_marks(text, [Skip(spec, reason)])
        assert (read(text).tasks[index].skip, read(text).diagnostics) == (reason, ())
        assert specs(text) == specs(original)
    assert apply_marks(text, [Unskip(spec)]) == original


def todo(*lines):
    return "---\ntodos:\n  - id: a\n" + "".join(f"    {line}\n" for line in lines) + "---\n"


def test_a_cancelled_todo_is_skipped():
    (task,) = read(todo("status: cancelled")).tasks
    assert task.skip == "cancelled"
    assert_marks(todo("status: cancelled"), [Unskip(task.spec)], todo("status: pending"))


def test_a_sentence_that_breaks_the_yaml_is_still_read():
    text = todo("content: `Fix`: the cache", "status: pending")
    assert [spec.title for spec in specs(text)] == ["`Fix`: the cache"]
    assert [(d.severity, d.code) for d in read(text).diagnostics] == [
        ("warning", "bad-front-matter")
    ]


def test_a_todo_with_no_status_is_offered_one():
    assert_fix(todo("content: |", "  A"), todo("content: |", "  A", "status: pending"))
    assert_fix("---\ntodos: [{id: a}]\n---\n", "---\ntodos: [{status: pending, id: a}]\n---\n")
    # A second key of the same name would make the YAML invalid.
    assert [found.fixes for found in read(todo("status:")).diagnostics] == [()]


def test_mistakes():
    assert_reports(todo("status: soon"), ("warning", "unknown-mark", "soon"))
    assert_reports(todo("content: A"), ("warning", "no-steps", "  - id: a"))
    assert_reports(todo("status: done", "risk: hihg"), ("error", "bad-attribute", "hihg"))
    assert_reports(todo("status: done", "dependencies: [b]"), ("error", "unknown-dependency", "b"))
    assert [d.code for d in read(todo("status: [") + "- [ ] b\n").errors] == ["bad-front-matter"]


@pytest.mark.parametrize(
    "last", ["? note", "note:", "note: *s", "note: &n [*n]", "note: |\n      a"]
)
def test_a_skip_goes_after_a_last_key_of_any_form(last):
    text = todo("status: &s pending", last).replace("\n---", "\nname: A\n---")
    skipped = apply_marks(text, [Skip(specs(text)[0], "no")])
    assert skipped == text.replace("name:", '    skip: "no"\nname:')
