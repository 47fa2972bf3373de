import pytest

from tests.plan.helpers import assert_fix, assert_reads, assert_reports, read, specs
from tests.plan.samples import SPECKIT


def test_tasks_order_and_checks():
    assert_reads(
        SPECKIT,
        id=["T001", "T002", "T003", "T004", "T005", "T005a", "tidy-up", "T006"],
        depends_on=[
            (), ("T001",), ("T001",), ("T002", "T003"), ("T004",), ("T005", "T004"),
            ("T005", "T005a"), ("tidy-up",),
        ],
        expect_fail=[False, False, False, True, False, False, False, False],
        defer_checks=[True, True, False, True, True, True, False, False],
        group=["Phase 1: Setup"] * 3 + ["Phase 2: Saving"] * 5,
    )  # fmt: skip


SIDE_BY_SIDE = "## Phase 1: A\n" + "".join(f"- [ ] T00{n} [P] Add {n}.py\n" for n in range(1, 5))


def needs(said, tasks=SIDE_BY_SIDE):
    """Such as `2<1 3<12`, for T002 after T001, and T003 after both."""
    plan, plain = read(f"{tasks}\n## Dependencies\n\n### In detail\n- {said}\n"), read(tasks)
    assert not plan.errors
    known_by = [[(t.id, t.spec.fingerprint) for t in each.tasks] for each in (plan, plain)]
    assert known_by[0] == known_by[1]
    waiting = (task.spec for task in plan.tasks if task.spec.depends_on)
    return " ".join(f"{t.id[-1]}<{''.join(sorted(n[-1] for n in t.depends_on))}" for t in waiting)


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("T002 depends on T001", "2<1"),
        ("**T003** and `T004` (views) depend on T001–T002.", "3<12 4<12"),
        ("T001 blocks T002, T004; T002 must complete before T003", "2<1 3<2 4<1"),
        ("Tests (T001-T002) before implementation (T004)", "4<12"),
        ("T001,T002 → T003 -> T004", "3<12 4<3"),
        ("US1: T003‖T004 after T001", "3<1 4<1"),
        ("**T003**: T001完了 + T002が失敗していることが前提（T004に依存しない）", "3<12"),
        ("T001 depends on T004", "1<4"),
        ("T002 depends on T001, T004 depends on T003", "2<1 4<3"),
        ("T002 does not depend on T001. T003, T004 can run in parallel", ""),
        ("T002 → T001", ""),
        ("~~T002 depends on T001~~", ""),
        ("<!-- T002 depends on T001 -->", ""),
        ("Dropped:\n\n<!--\n- T001 depends on T004\n-->", ""),
        ("T002 depends on T009, T002", ""),
        ("T002 depends on T001; T001 depends on T002", "2<1"),
    ],
)
def test_a_dependencies_section_orders_tasks(said, expected):
    assert needs(said) == expected


@pytest.mark.parametrize("own", [" (depends on T001)", "\n  - dependsOn: [T001]"])
def test_a_dependencies_section_gives_way_to_a_tasks_own_words(own):
    tasks = SIDE_BY_SIDE.replace("2.py", f"2.py{own}")
    assert needs("T002 blocks T001; T003 blocks T004", tasks) == "2<1 4<3"


def test_a_dependencies_section_moves_a_task_that_runs_in_turn():
    assert needs("T003 before T002", SIDE_BY_SIDE.replace("[P] ", "")) == "2<3 3<1 4<2"


def test_groups_and_other_boxes():
    plan = read(SPECKIT)
    assert (plan.dialect, plan.recognisable) == ("speckit", True)
    assert plan.tasks[3].spec.title == "Cover saving in tests/test_save.py"
    assert [(g.id, g.word, g.span.line, g.end_line, len(g.task_ids)) for g in plan.groups] == [
        ("phase-1", "phase", 2, 5, 3),
        ("phase-2", "phase", 7, 15, 5),
    ]
    assert [box.why for box in plan.other_boxes] == ["not work: under Validation Checklist"]


@pytest.mark.parametrize(
    ("sentence", "files"),
    [
        ("Add a.py and src/b/c.ts.", ("a.py", "src/b/c.ts")),
        ("Edit `src/a.py:10-20`, `docs/my café.md`", ("src/a.py", "docs/my café.md")),
        ("Create src/models/ and .gitignore", ("src/models/", ".gitignore")),
        ("Serve /api/users/ with Node.js, e.g. via config.load, and/or `.get`", ()),
        ("Run scripts/lint.sh and `pytest tests/a.py`, per plan.md or https://a.b/c.html", ()),
        ("src/a.pyに入力/Prefab/出力を追加", ("src/a.py",)),
    ],
)
def test_files_come_from_the_sentence(sentence, files):
    assert_reads(f"- [ ] T001 {sentence}", files=[files])


@pytest.mark.parametrize(
    ("words", "depends_on"),
    [
        ("(depends on T001, T003)", {"T001", "T003"}),
        ("(Depends on T001–T003)", {"T001", "T002", "T003"}),
        ("(depends on t001-t002 and T003)", {"T001", "T002", "T003"}),
        ("\n  - Depends on: T002", {"T002"}),
        ("like T002", set()),
    ],
)
def test_dependencies(words, depends_on):
    others = "".join(f"- [ ] T00{number} [P] Part\n" for number in (1, 2, 3))
    assert set(specs(f"{others}- [ ] T004 [P] Join {words}")[3].depends_on) == depends_on


def test_a_task_that_needs_a_later_one_steps_back():
    assert_reads(
        "- [ ] T001 A\n- [ ] T002 B (depends on T003)\n- [ ] T003 C\n",
        depends_on=[(), ("T003",), ("T001",)],
        defer_checks=[True, False, True],
    )


def test_wrong_dependencies():
    stale = "- [ ] T001 A\n- [ ] T002 B (depends on T900)\n"
    assert_reports(stale, ("warning", "unknown-dependency", "T900"))
    cycle = "- [ ] T001 A (depends on T002)\n- [ ] T002 B (depends on T001)\n"
    assert_reports(cycle, ("error", "dependency-cycle", "T002"))


@pytest.mark.parametrize(
    ("heading", "first"),
    [
        ("Phase 1: Tests First (TDD)", True),
        ("Phase 1: Tests, which MUST FAIL before implementation", True),
        ("Phase 1: テストファースト", True),
        ("Phase 1: Tests\nThese have to fail at first.", True),
        ("Phase 1: Tests", False),
        ("Phase 1: Parser (TDD)", False),
        ("Phase 1: Implementation, once the failing tests exist", False),
    ],
)
def test_a_test_first_phase_is_checked_with_the_next(heading, first):
    assert_reads(
        f"## {heading}\n- [ ] T001 A\n## Phase 2: Code\n- [ ] T002 B\n",
        expect_fail=[first, False],
        defer_checks=[first, False],
    )


@pytest.mark.parametrize(
    ("title", "first"),
    [
        ("Write failing tests for export", True),
        ("Write unit tests for export (TDD)", True),
        ("Add a test\n  - This test MUST FAIL today", True),
        ("Write failing tests\n  - expect: pass", False),
        ("Write a failing test, then implement export", False),
        ("Fix the failing tests", False),
        ("Test that login must fail with a bad password", False),
    ],
)
def test_a_single_test_first_task(title, first):
    assert_reads(f"- [ ] T001 {title}", expect_fail=[first])


def test_a_parallel_mark_in_place_of_the_box():
    text = "- [ ] T001 A\n- {}[P] T002 B\n- [P] T001 can run early\n"
    assert [spec.id for spec in specs(text.format(""))] == ["T001", "T002"]
    assert_fix(text.format(""), text.format("[ ] "))


def test_parallel_tasks_that_share_a_file():
    text = "- [ ] T001 [P] Add src/a.py\n- [ ] T002 {}Extend src/a.py\n"
    assert_reports(text.format("[P] "), ("info", "shared-file", "[P] "))
    assert_fix(text.format("[P] "), text.format(""))


def test_two_wide_batches_keep_their_order_with_few_edges():
    phases = (
        f"## Phase {phase}\n" + "".join(f"- [ ] T{phase}{n:03} [P] A\n" for n in range(200))
        for phase in (1, 2)
    )
    first, *rest = specs("".join(phases))[200:]
    assert len(first.depends_on) == 200
    assert {spec.depends_on for spec in rest} == {(first.id,)}
