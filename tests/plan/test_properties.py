import re
from itertools import pairwise

from hypothesis import assume, given
from hypothesis import strategies as st

from planrun.plan.edits.apply_marks import apply_marks
from planrun.plan.edits.marks import Note, Skip, Tick, Unnote, Unskip, Untick
from planrun.plan.edits.patch import apply_edits
from planrun.plan.edits.ticks import edits_for, restore_ticks
from planrun.plan.front_matter import read_front_matter
from planrun.plan.markdown.blocks import read_blocks
from planrun.plan.markdown.checkboxes import inside
from planrun.plan.markdown.document import Document
from planrun.plan.markdown.lines import bare_lines, split_lines, without_end
from planrun.plan.parse import parse
from tests.plan.helpers import covered, tick
from tests.plan.samples import INDENTS, LINES, MARKDOWN
from tests.support.properties import seeded

ENDS = ["\n", "\n", "\r\n", "\r"]

lines = st.sampled_from([i + line + end for i in INDENTS for line in LINES for end in ENDS])
plans = st.builds(
    lambda bom, body, last: bom + "".join(body) + last,
    st.sampled_from(["", "\ufeff"]),
    st.lists(lines, max_size=14),
    st.sampled_from(["", *LINES]),
)
untrusted = st.lists(st.sampled_from([*LINES, *ENDS, "\\", "*", "\0"])).map("".join) | st.text()


def reading(plan):
    other_boxes = [box.text for box in plan.other_boxes]
    return [task.spec for task in plan.tasks], other_boxes, plan.prose.split()


@seeded
@given(plans | st.text())
def test_any_text_parses_with_unique_ids_and_true_spans(text):
    plan = parse(text)
    assert plan.text == text
    assert len({task.id for task in plan.tasks}) == len(plan.tasks)
    for box in [*plan.other_boxes, *(box for task in plan.tasks for box in task.boxes)]:
        written = covered(text, box.span)
        assert box.is_status or written[0] + written[-1] == "[]"


@seeded
@given(st.text("a\r\n\x0c\u2028"))
def test_only_cr_and_lf_end_a_line(text):
    lines = split_lines(text)
    assert lines == re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)
    assert bare_lines(text) == ([without_end(line) for line in lines] or [""])


@seeded
@given(plans)
def test_ticks_change_only_boxes(text):
    plan = parse(text)
    ticked = apply_marks(text, [tick(task.spec) for task in plan.tasks])
    assert ticked.replace("[x]", "[ ]") == text.replace("[x]", "[ ]")
    assert all(box.ticked for task in parse(ticked).tasks for box in task.boxes)
    assert restore_ticks(ticked, text) == text


@seeded
@given(plans, st.data())
def test_ticking_one_task_changes_only_its_boxes_and_its_groups(text, data):
    plan = parse(text)
    assume(plan.tasks)
    task = data.draw(st.sampled_from(plan.tasks))
    groups = [group.box for group in plan.groups if group.box and task.id in group.task_ids]
    edits = edits_for(plan, [tick(task.spec)], [each.spec for each in plan.tasks])
    changed = {edit.span for edit in edits}
    own = {inside(box) for box in task.boxes if not box.ticked}
    assert own <= changed <= own | {inside(box) for box in groups}
    assert reading(parse(apply_edits(text, edits)))[:2] == reading(plan)[:2]


@seeded
@given(plans)
def test_every_box_is_accounted_for_once(text):
    plan, document = parse(text), Document.of(text)
    read_front_matter(document)
    read_blocks(document)
    listed = [*plan.other_boxes, *(box for task in plan.tasks for box in task.boxes)]
    of_items = sorted(box.span.line for box in listed if box.span.line in document.item_at)
    assert of_items == [item.line for item in document.items if item.box]
    assert all(box.why for box in plan.other_boxes)


@seeded
@given(st.sampled_from(list(MARKDOWN.values())), st.data())
def test_inserted_prose_changes_no_id(text, data):
    lines = text.split("\n")
    between_blocks = [at for at, line in enumerate(lines) if not line.startswith(" ")]
    words = st.sampled_from(["Task 3 is hard", "see T002", "in 1.1", "tests must fail", "Phase 2"])
    prose = ", ".join(data.draw(st.lists(words, min_size=1)))
    lines.insert(data.draw(st.sampled_from(between_blocks)), f"\n{prose}.\n")

    def ids(plan):
        return [each.id for each in (*plan.tasks, *plan.groups)]

    assert ids(parse("\n".join(lines))) == ids(parse(text))


@seeded
@given(plans, untrusted)
def test_skips_and_notes_change_no_reading_and_can_be_taken_back(text, words):
    plan = parse(text)
    marks = [*(Skip(task.spec, words) for task in plan.tasks), Note(words)]
    edits = edits_for(plan, marks)
    for one, other in pairwise(edit.span for edit in edits):
        assert (one.end_line, one.end_column) <= (other.line, other.column)
    marked = parse(apply_edits(text, edits))
    assert reading(marked) == reading(plan)
    assert all(task.skip for task in marked.tasks)
    assert edits_for(marked, marks) == []
    undo = [*(Unskip(task.spec) for task in plan.tasks), Unnote(words)]
    assert apply_marks(marked.text, undo) == text


@seeded
@given(plans, st.randoms(use_true_random=False))
def test_ticking_one_task_after_another_gives_what_a_fresh_reading_does(text, random):
    known, marks, step_by_step = [task.spec for task in parse(text).tasks], [], text
    for spec in random.sample(known, len(known)):
        steps = tuple(range(len(spec.steps)))
        marks.append(random.choice([*[Tick(spec, steps)] * 4, Untick(spec, steps), Note(spec.id)]))
        expected = apply_edits(step_by_step, edits_for(parse(step_by_step), marks[-1:], known))
        step_by_step = apply_marks(step_by_step, marks[-1:], known)
        assert step_by_step == expected
        at_once = apply_edits(text, edits_for(parse(text), marks, known))
        assert apply_marks(text, marks, known) == at_once
