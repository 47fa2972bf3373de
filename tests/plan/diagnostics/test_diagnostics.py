import re
from pathlib import Path

import pytest

import planrun.plan
from planrun.plan.edits.add_check import add_check_fix
from planrun.plan.edits.patch import apply_edits
from tests.plan.helpers import DOCS, assert_fix, assert_reads, assert_reports, read


def test_every_code_has_a_line_in_the_docs():
    modules = Path(planrun.plan.__file__).parent.rglob("*.py")
    # These name programs and tags, which look like codes.
    others = ("programs", "mentions", "gsd")
    sources = "".join(p.read_text() for p in modules if p.stem not in others)
    in_code = set(re.findall(r'"([a-z]+(?:-[a-z]+)+)"', sources)) - {"in-progress"}
    table = DOCS.read_text().partition("## Diagnostics")[2].partition("\n## ")[0]
    first_cells = "".join(re.findall(r"^\|([^|]*)", table, re.MULTILINE))
    assert "duplicate-id" in in_code
    assert in_code <= set(re.findall(r"`(.+?)`", first_cells))


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("## Task 2: A\n- [ ] a\n## **Task {}:** B\n- [ ] b\n", "2", "3"),
        ("- [ ] T001 A\n- [ ] {} B\n- [ ] T009 C\n", "T001", "T010"),
        ("- [ ] 1.1 A\n- [ ] {} B\n- [ ] 2.7 C\n", "1.1", "1.2"),
        ("## Task 1: A\n- [ ] a\n## Task 2: B\ndependsOn: [{}]\n- [ ] b\n", "7", "1"),
        ("- [ ] a\n\n{} b\n", "-[ ]", "- [ ]"),
        ("- [ ] a\n{} b\n", "- [    ]", "- [ ]"),
        ("- [ ] a\n\n{} b\n", "• ☐", "- [ ]"),
        ("- [ ] a\n{} b\n", "\ufeff- [ ]", "- [ ]"),
        ("- [ ] a\n{} b\n", "- \u200b[ ]", "- [ ]"),
        ("- [ ] a\n\n{} b\n", "[ ]", "- [ ]"),
        ("- [ ] a\n\n```sh\nmake{}\n\n- [ ] b\n", "", "\n```"),
        ("- [ ] a\n\n```sh\nmake{}\n\n- [ ] b\n\n```sh\nls\n```\n", "", "\n```"),
        ("- [ ] a\n\n{0}md\n```sh\nx\n```\n{0}\n- [ ] b\n```sh\ny\n```\n", "```", "````"),
    ],
)
def test_fixes(text, old, new):
    assert_fix(text.format(old), text.format(new))


def owning(first, second, order="dependsOn: []"):
    return (
        f"## Task 1: A\nfiles: {first}\n- [ ] a\n## Task 2: B\nfiles: {second}\n{order}\n- [ ] b\n"
    )


@pytest.mark.parametrize("first", ["src/a.py", "src/", "src/**/*.py"])
def test_parallel_tasks_that_share_a_file(first):
    assert_reports(owning(first, "src/a.py"), ("warning", "shared-file", "src/a.py"))
    assert_fix(owning(first, "src/a.py"), owning(first, "src/a.py", "dependsOn: [1]"))
    assert_reports(owning(first, "docs/a.md"))


@pytest.mark.parametrize("hider", ["Words.\n\n    {}", "<details>\n{}", "- [ ] b\n        {}"])
def test_a_box_that_markdown_does_not_see(hider):
    assert_reports(f"- [ ] a\n\n{hider.format('- [ ] c')}\n", ("warning", "not-a-box", "- [ ]"))


def test_a_box_put_away_on_purpose_is_quiet():
    assert_reads("- [ ] a\n\n<!--\n- [ ] b\n-->\n```\n- [ ] c\n```\n", id=["a"])


def test_boxes_beside_the_task_headings():
    text = "## Task 1: A\n- [ ] a\n## {}\n- [ ] b\n## Task 2: C\n- [ ] c\n## Ideas\n- [ ] d\n"
    assert_reports(text.format("Then"), ("warning", "not-a-task", "## Then"))
    assert_reports(text.format("Success Criteria"))
    assert [box.why for box in read(text.format("Success Criteria")).other_boxes] == [
        "not work: under Success Criteria",
        "not in a task: under Ideas",
    ]


def test_one_phase_does_not_hide_a_list():
    assert_reads("## Phase 1: A\n- [ ] a\n## Bugs\n- [ ] b\n- [ ] c\n", id=["a", "b", "c"])


def test_phases_group_sections():
    (group,) = read("## Phase 1: A\n### Task 1: B\n- [ ] b\n### Task 2: C\n- [ ] c\n").groups
    assert (group.id, group.title, group.task_ids) == ("phase-1", "Phase 1: A", ("1", "2"))


@pytest.mark.parametrize(
    "top",
    [
        "",
        "\ufeff",
        "---\r\ntitle: A\r\n---\r\n",
        "---\nplanrun:\n---\n",
        "---\nplanrun:\n    retries: 1\n---\n",
        "---\nplanrun: {checks: []}\n---\n",
        "---\nplanrun: {retries: 1}\n---\n",
        "---\n: [\n---\n",
    ],
)
def test_adding_a_check(top):
    command = 'test "a: b" = `c` # é'
    before = read(f"{top}- [ ] a")
    after = read(apply_edits(before.text, add_check_fix(before, command).edits))
    assert [*(after.settings or {}).get("checks", ()), *after.checks] == [command]
    assert [task.spec for task in after.tasks] == [task.spec for task in before.tasks]
    assert len(after.diagnostics) == len(before.diagnostics)


def test_the_limit_on_dependencies():
    ranges = "(depends on " + "T001-T999, " * 251 + ")"
    text = f"- [ ] T000 {ranges}\n" + "".join(f"- [ ] T{n:03} A\n" for n in range(1, 1000))
    assert [found.code for found in read(text).errors] == ["too-many-dependencies"]
