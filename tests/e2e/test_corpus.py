"""Real plans by other people, in the folder that `PLANRUN_CORPUS` names.

Its `manifest.tsv` lists the lines of each file's boxes, as other Markdown parsers find them.
"""

import csv
import os

import pytest

from planrun.plan.edits.apply_marks import apply_marks
from planrun.plan.edits.marks import Tick
from planrun.plan.encoding import decode
from planrun.plan.parse import parse
from tests.support.corpus import CORPUS, needs_corpus

pytestmark = needs_corpus


def manifest():
    if not os.environ.get("PLANRUN_CORPUS"):
        return []
    with (CORPUS / "manifest.tsv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def numbers(cell):
    return {int(number) for number in (cell or "").split(",") if number}


def all_boxes(plan):
    return [*(box for task in plan.tasks for box in task.boxes), *plan.other_boxes]


@pytest.fixture(params=manifest(), ids=lambda row: row["file"])
def row(request):
    return request.param


@pytest.fixture
def plan(row):
    return parse(decode((CORPUS / row["file"]).read_bytes())[0])


def test_it_has_the_tasks_of_its_literal_reading(plan):
    assert [task.id for task in plan.tasks] == [t.id for t in parse(plan.text, "literal").tasks]
    assert not any(task.skip for task in plan.tasks)


def test_nested_fences_cut_no_task_short():
    plan = parse((CORPUS / "superpowers/obra-superpowers-worktree-rototill.md").read_text())
    assert "Push and Create PR" in plan.tasks[2].spec.text
    assert ("Push and Create PR" in plan.prose, plan.other_boxes) == (False, ())


def test_each_box_is_accounted_for(row, plan):
    if any(found.code == "nested-fence" for found in plan.diagnostics):
        plan = parse(plan.text, "literal")
    odd = dict(entry.split(":") for entry in (row["non_gfm_boxes"] or "").split(",") if entry)
    odd_ticked = {int(line) for line, box in odd.items() if box[1] in "xX✅"}
    boxes = all_boxes(plan)
    assert sorted(box.span.line + 1 for box in boxes) == sorted(
        {*numbers(row["boxes"]), *map(int, odd)}
    )
    ticked = {box.span.line + 1 for box in boxes if box.ticked}
    assert ticked == numbers(row["ticked"]) | odd_ticked
    assert all(box.why for box in plan.other_boxes)
    assert plan.errors == ()


def test_ticking_every_task_changes_only_open_boxes(plan):
    specs = [task.spec for task in plan.tasks]
    after = parse(apply_marks(plan.text, [Tick(s, tuple(range(len(s.steps)))) for s in specs]))
    assert [task.spec for task in after.tasks] == specs
    assert all(task.done for task in after.tasks if task.boxes)
    pairs = enumerate(zip(plan.text.split("\n"), after.text.split("\n"), strict=True))
    changed = {line for line, (old, new) in pairs if old != new}
    assert changed <= {box.span.line for box in all_boxes(plan) if not box.ticked}
    assert len(after.text) == len(plan.text)
