import pytest

from planrun.plan.edits.apply_marks import apply_marks
from planrun.plan.edits.marks import Note, Skip, Tick, Unnote, Unskip, Untick
from planrun.plan.edits.ticks import edits_for, restore_ticks
from planrun.plan.encoding import Encoding, decode
from planrun.plan.model import Edit, Span
from tests.plan.helpers import assert_marks, read, specs, tick


def test_a_tick_changes_one_character():
    plan = read("\ufeff- [-]* 😀\r\n- [X] b")
    assert edits_for(plan, [tick(plan.tasks[0].spec)]) == [Edit(Span(0, 4, 0, 5), "X")]


def test_later_marks_win():
    text = "- [ ] a\n  - [x] b\n"
    (spec,) = specs(text)
    marks = [tick(spec), Untick(spec, (1,)), Skip(spec, "r"), Unskip(spec), Note("n"), Unnote("n")]
    assert_marks(text, marks, "- [x] a\n  - [ ] b\n")


def test_ticks_follow_steps_through_the_users_edits():
    (spec,) = specs("## Task 1: A\n- [ ] Step 1: wrtie it\n- [ ] test\n- [ ] gone\n")
    edited = "## Task 2: A\n- [ ] Step 1: new\n- [{0}] Step 2: write it\n- [{0}] test\n- [ ] more\n"
    assert_marks(edited.format(" "), [Tick(spec, (0, 1, 2, 9))], edited.format("x"))


def test_a_mark_never_lands_on_another_known_task():
    known = specs("- [ ] Add cat\n- [ ] Add car\n")
    assert_marks("- [ ] Add car\n", [tick(known[0])], "- [ ] Add car\n", known)


def test_a_mark_may_hold_an_earlier_wording_of_a_known_task():
    (earlier,) = specs("## Task 1: Biuld\n- [ ] a\n")
    text = "## Task 1: Build\n- [ ] a\n"
    assert_marks(text, [tick(earlier)], text.replace("[ ]", "[x]"), specs(text))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("## Task 1: A\r\n\r\n- [ ] a\n", "## Task 1: A\r\nskip: why\r\n\r\n- [ ] a\n"),
        ("## Task 1: A", "## Task 1: A\nskip: why"),
        ("## Task 1: A\n\n* risk: low\n", "## Task 1: A\n\n* skip: why\n* risk: low\n"),
        ("## Task 1: A\n2. [ ] a\n", "## Task 1: A\n\nskip: why\n\n2. [ ] a\n"),
        ("* [ ] a\r  b\r* [ ] c", "* [ ] a\r  b\r  * skip: why\r* [ ] c"),
        ("- [ ] a\n\t+ [ ] b\n", "- [ ] a\n\t+ skip: why\n\t+ [ ] b\n"),
        ("10. [ ] a\n    1. [ ] b\n", "10. [ ] a\n    skip: why\n    1. [ ] b\n"),
        ("- [ ] a\n  shell: `b`\n", "- [ ] a\n  skip: why\n  shell: `b`\n"),
    ],
)
def test_skip_and_unskip(before, after):
    spec = specs(before)[0]
    assert_marks(before, [Skip(spec, "why")], after)
    assert_marks(after, [Unskip(spec)], before)
    assert specs(after) == specs(before)


@pytest.mark.parametrize("reason", ["depends on T002", "blocked by T099", "the tests must fail"])
def test_a_skip_reason_says_nothing_of_the_work(reason):
    text = "## Tests for the parser\n- [ ] T001 Add a test\n- [ ] T002 Add another\n"
    skipped = apply_marks(text, [Skip(specs(text)[0], reason)])
    assert read(skipped).tasks[0].skip == reason
    assert "unknown-dependency" not in [found.code for found in read(skipped).diagnostics]
    assert specs(skipped) == specs(text)


@pytest.mark.parametrize("old", ["**Skip:** old", "**Skip:**"])
def test_skip_replaces_the_reason(old):
    text = f"- [ ] a\n  {old}\n"
    assert_marks(text, [Skip(specs(text)[0], "new")], "- [ ] a\n  **Skip:** new\n")


@pytest.mark.parametrize(
    ("before", "added"),
    [
        ("- [ ] a\r\n", "\r\n## Execution Notes\r\n\r\n- n\r\n"),
        ("- [ ] a", "\n\n## Execution Notes\n\n- n"),
        ("- [ ] a\n## Execution Notes\n* m\n", "* n\n"),
        (
            "## Task 1: A\n~~~~\n",
            "~~~~\n<!-- planrun closed the block above -->\n\n## Execution Notes\n\n- n\n",
        ),
    ],
)
def test_note_and_unnote(before, added):
    assert_marks(before, [Note("n")], before + added)
    assert_marks(before + added, [Unnote("n")], before)
    assert specs(before + added) == specs(before)


def test_unnote_keeps_what_the_user_wrote():
    text = "- [ ] a\n## Execution Notes\nMine.\n{}## End\n"
    assert_marks(text.format("- n\n"), [Unnote("n")], text.format(""))


@pytest.mark.parametrize(
    ("untrusted", "written"),
    [
        ("[ ] a\n## Task 9: b\u2028c", r"\[ \] a ## Task 9: b c"),
        ("# a\x1b\u202e", r"\# a"),
        ("1. <b> &lt; `c` in 2. d", r"1\. \<b> \&lt; \`c\` in 2. d"),
        ("https://a.test www.a.test", r"https\://a.test www\.a.test"),
    ],
)
def test_untrusted_text_stays_plain(untrusted, written):
    assert_marks("- [ ] a", [Note(untrusted)], f"- [ ] a\n\n## Execution Notes\n\n- {written}")


def test_a_note_holds_after_a_narrow_encoding():
    text, _ = decode(Encoding("cp1252").encode(apply_marks("- [ ] é\n", [Note("✓")])))
    assert edits_for(read(text), [Note("✓")]) == []


def test_restore_ticks():
    original = "## Task 1: A\n- [X] a\n- [-] b\n## Criteria\n- [ ] c\n"
    edited = (
        "## Task 1: N\n- [{}] a\n## Task 2: A\n- [{}] a\n- [{}] b\n\nMore\n## Criteria\n- [{}] c"
    )
    assert restore_ticks(edited.format(*"x xx"), original) == edited.format(*" X- ")
