"""Kiro and OpenSpec."""

import json

import pytest

from planrun.plan.edits.apply_marks import apply_marks
from planrun.plan.edits.marks import Untick
from tests.plan.helpers import assert_marks, assert_reads, assert_reports, md, read, specs, tick
from tests.plan.samples import KIRO, OPENSPEC


def test_kiro():
    assert_reads(
        KIRO,
        id=["1.1", "1.2", "1.3", "2", "2.1", "3", "3.1", "4"],
        depends_on=[(), ("1.1",), ("1.2",), ("1.3",), ("2",), ("2.1",), ("3",), ("3.1",)],
        optional=[False, True, False, False, False, False, True, False],
        defer_checks=[True, False, False, True, False, False, False, False],
        checkpoint=[False] * 7 + [True],
        group=["Storage"] * 3 + [None, "Write tests for search", None, "Export", None],
    )
    plan = read(KIRO)
    (group,) = plan.groups
    assert (plan.dialect, group.id, group.task_ids) == ("kiro", "1", ("1.1", "1.2", "1.3"))
    assert plan.other_boxes == (group.box,) and group.box.why == "group"
    assert [len(task.boxes) for task in plan.tasks[3:5]] == [1, 2]


def test_a_checkpoint_that_asks_for_more_is_ordinary_work():
    text = "- [ ] 1. Checkpoint - Deploy\n- [ ] 2. Checkpoint\n  - Open the page\n"
    assert_reads(text, checkpoint=[False, False])


def test_a_groups_box_follows_its_required_tasks():
    text = "- [{}] 1. A\n- [{}] 1.1 B\n  - [{}] 1.1.1 C\n- [{}] 1.2 D\n- [{}]* 1.3 E\n".format
    c, d, e = specs(text(*"     "))
    assert_marks(text(*"     "), [tick(c)], text(*" xx  "))
    assert_marks(text(*" xx  "), [tick(d)], text(*"xxxx "))
    assert_marks(text(*"xxxxx"), [Untick(e, (0,))], text(*"xxxx "))
    assert_marks(text(*"xxxx "), [Untick(c, (0,))], text(*"   x "))
    assert_marks(text(*" xxx "), [tick(c), tick(d)], text(*" xxx "))


def test_a_persons_task_keeps_its_group_open():
    text = "- [ ] 1. A\n- [{}] 1.1 B\n- [ ] 1.2 Manual test\n"
    assert apply_marks(text.format(" "), [tick(specs(text.format(" "))[0])]) == text.format("x")


def test_parallel_marks_and_depends():
    assert_reads(
        """
        - [ ] 1. Base
        - [ ] 1.1 (P) A
          - _Depends:_ none
        - [ ] 1.2 (P) B
        - [ ] 1.3 (P) C
          - _Depends: 1.1_
        - [ ] 2. (P) D
        - [ ] 3. (P) E
          - _Depends: 1, 2_
        """,
        title=["A", "B", "C", "D", "E"],
        depends_on=[(), (), ("1.1",), ("1.1", "1.2", "1.3"), ("1.1", "1.2", "1.3", "2")],
    )


def with_waves(*waves):
    graph = json.dumps({"waves": [{"id": n, "tasks": wave} for n, wave in enumerate(waves)]})
    tasks = """
        - [ ] 1. A
        - [ ] 1.1 B
        - [ ] 1.2 C
        - [ ] 1.3 D
        - [ ] 2. Checkpoint
        - [ ] 3. E
          - Set it up
        - [ ] 3.1 F
        """
    return f"{md(tasks)}\n## Task Dependency Graph\n```json\n{graph}\n```\n"


def test_waves():
    assert_reads(
        with_waves(["1.1", "1.3"], ["1.2"], ["3.1"]),
        depends_on=[(), ("1.1", "1.3"), (), ("1.2",), ("2",), ("3",)],
        defer_checks=[True, False, True, False, True, False],
    )


def test_a_task_left_out_splits_the_wave_that_it_meets():
    assert_reads(
        with_waves(["1.1"], ["1.2", "1.3", "3.1"]),
        depends_on=[(), ("1.1",), ("1.1",), ("1.2", "1.3"), ("2",), ("3",)],
    )


@pytest.mark.parametrize("wave", [["9.9"], "1.1", [{}]])
def test_a_wrong_graph(wave):
    assert_reports(with_waves(wave), ("warning", "bad-waves", "```json"))


def test_openspec():
    assert_reads(
        OPENSPEC,
        id=["1.1", "1.2", "2.1", "3.1", "update-the-changelog"],
        defer_checks=[True, False, False, False, False],
        kind=["agent", "agent", "agent", "manual", "agent"],
    )
    plan = read(OPENSPEC)
    assert (plan.dialect, plan.other_boxes) == ("openspec", ())
    assert [group.id for group in plan.groups] == ["1", "2", "3", "wrap-up"]


def test_depends_on_a_group_and_ids_that_clash():
    text = "## 1. A\n- [ ] 1.1 B\n- [ ] 1.2 C\n## 1. D\n- [ ] 2.1 E\n  dependsOn: [1]\n"
    assert_reads(text, depends_on=[(), ("1.1",), ("1.1", "1.2")])
    assert [group.id for group in read(text).groups] == ["1", "1-2"]


def test_a_few_numbers_do_not_take_over_a_checklist():
    plan = read("## Now\n- [ ] Paint\n- [ ] Sand\n## Later\n- [ ] 2.0 release\n")
    assert (plan.dialect, len(plan.tasks)) == ("checklist", 3)
