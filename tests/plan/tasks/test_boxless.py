"""When an edited task with no box is still the work that was done."""

import pytest

from planrun.plan.edits.apply_marks import apply_marks
from planrun.plan.edits.marks import Tick, Untick
from planrun.plan.parse import parse
from planrun.plan.tasks.boxless import digests_of, same_work

DONE = "### Task 1: Write the parser\n\nIt reads commas.\n"


def spec(text):
    return parse(text).tasks[0].spec


@pytest.mark.parametrize(
    "now",
    [
        DONE.replace("Task 1", "Task 7"),
        DONE.replace("parser\n", "parser\nconfirm: yes\n"),
        DONE.replace("\n\n", "\n\n- [x] Write the parser\n\n"),
        DONE.replace("reads ", "reads\n").replace("\n", "\r\n"),
    ],
)
def test_numbers_attributes_and_its_own_box_leave_the_digests_as_commits_have_them(now):
    assert same_work(spec(DONE), spec(now))
    assert " ".join(digests_of(spec(now), "Plan")) == "64879f7d6b96 d798d3c69e38 4e70fd92dadd"


@pytest.mark.parametrize(
    ("now", "same"),
    [
        (DONE.replace("parser", "pasrer").replace("commas", "cmomas"), True),
        (DONE.replace("commas", "comma"), False),
        (DONE.replace("reads commas", "reads <= commas"), False),
        (DONE.replace("parser", "printer"), False),
        (DONE.replace("commas", "tabs"), False),
        (f"{DONE}And quotes.\n", False),
        (f"{DONE}\n- [ ] Read quotes\n", False),
        (f"{DONE}\nshell: `true`\n", False),
    ],
)
def test_a_typo_is_the_same_work_and_other_words_are_not(now, same):
    assert same_work(spec(DONE), spec(now)) is same


def test_its_tick_reaches_the_box_that_it_was_given_unless_it_was_rewritten():
    boxed = f"{DONE}\n- [ ] Write the parser\n"
    ticked = apply_marks(boxed, [Tick(spec(DONE), ())])
    assert ticked == boxed.replace("[ ]", "[x]")
    assert apply_marks(ticked, [Untick(spec(DONE), ())]) == boxed
    rewritten = boxed.replace("commas", "tabs")
    assert apply_marks(rewritten, [Tick(spec(DONE), ())]) == rewritten
