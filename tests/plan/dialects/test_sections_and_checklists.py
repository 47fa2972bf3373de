import subprocess
import sys

import pytest

from planrun.plan.edits.apply_marks import apply_marks
from planrun.plan.edits.marks import Note
from planrun.plan.model import Step
from tests.plan.helpers import (
    LITERALLY,
    assert_fix,
    assert_reads,
    assert_reports,
    read,
    section,
    specs,
)


def test_a_plan_of_sections():
    plan = read("""
        # Ship **it**

        Context.

        ## Task 1: Build
        - [x] compile
        ### Details
        - [ ] link
          the objects

        ---

        ## Task 2: Test
        - [x] run

        ## Success Criteria
        - [ ] fast
        """)
    assert (plan.dialect, plan.title, plan.recognisable) == ("sections", "Ship it", True)
    assert [(t.span.line, t.end_line, t.done) for t in plan.tasks] == [
        (4, 8, False),
        (12, 13, True),
    ]
    assert plan.tasks[0].spec.steps == (Step("compile"), Step("link the objects"))
    assert plan.tasks[1].spec.text == "## Task 2: Test\n- [ ] run"
    assert [box.text for box in plan.other_boxes] == ["fast"]
    assert plan.prose == "# Ship **it**\n\nContext.\n\n---\n\n## Success Criteria\n- [ ] fast"


@pytest.mark.parametrize(
    ("heading", "label"),
    [
        ("## Iteration 2: Go", "2"),
        ("###### task 2.5 - Go", "2.5"),
        ("### **Task 3b:** Go ##", "3b"),
        ("### 🚀 Task T014. Go", "T014"),
        ("### 任务 1：Go", "1"),
        ("### タスク 1: Go", "1"),
        ("### Задача 1: Go", "1"),
        ("Task 4: Go\n---", "4"),
        ("## Step 2: Go", "2"),
        ("## Phase 2: Go", "2"),
        ("## T001 - Go", "T001"),
    ],
)
def test_task_headings(heading, label):
    assert_reads(f"{heading}\n- [ ] step\n", id=[label], title=["Go"])


def test_stages_group_tasks_when_there_are_any():
    assert_reads("## Phase 1: A\n### Task 7: B\n- [ ] b\n#### Step 1: C\n- [ ] c\n", id=["7"])
    assert_reads("## Phase 1: A\n- [ ] b\n  - risk: low\n  - shell: `b`\n", shell=["b"])


def test_a_heading_that_only_holds_subtasks_is_a_group():
    assert_reads("## Task 1: A\n### Task 1.1: B\n- [ ] b\n", id=["1.1"])
    assert_reads("## Task 1: A\n- [ ] a\n### Task 1.1: B\n- [ ] b\n", id=["1", "1.1"])


def test_checklist():
    assert_reads(
        """
        - [ ] Write the café's menu
          - shell: `make`
          - [x] starters
        - Later
          * [ ]* **T014** Print it
            dependsOn: []

        + [ ] 2.5 Frame it
        """,
        id=["write-the-café-s-menu", "T014", "2.5"],
        steps=[
            (Step("Write the café's menu"), Step("starters")),
            (Step("Print it"),),
            (Step("Frame it"),),
        ],
        shell=["make", None, None],
        optional=[False, True, False],
        depends_on=[(), (), ("T014",)],
    )


def test_numbered_steps():
    text = "## Steps\n1. Build\n   - shell: `make`\n1. [ ] Ship\n## Acceptance\n- [ ] fast\n"
    assert_reads(text, id=["1", "2"], kind=["shell", "agent"])
    assert [box.text for box in read(text).other_boxes] == ["fast"]
    assert_reads("## Acceptance\n- [ ] fast\n", id=["fast"])


@pytest.mark.parametrize(
    ("line", "ticked"),
    [
        ("- [X] a", [True]),
        ("-\t[✅] a", [True]),
        ("1. [-] a", [False]),
        ("* [~] a", [False]),
        ("- [] a", [False]),
        ("- [\xa0]\xa0a", [False]),
        ("- [ ] []string and [x]", [False]),
        ("- a\n\t- [x] b", [True]),
        ("#123 is fixed\n- [ ] a", [False]),
        ("- [P] means parallel", []),
        ("- [x](link)", []),
        ("<!--\n- [ ] a\n-->", []),
        ("- a\n  ```\n  - [ ] b\n  ## Task 2: c\n  ```", []),
    ],
)
def test_what_is_a_box(line, ticked):
    (task,) = read(f"## Task 1: T\n{line}").tasks
    assert [box.ticked for box in task.boxes] == ticked


def test_an_unknown_mark_is_open():
    assert_reports("- [?] a", ("warning", "unknown-mark", "[?]"))
    assert_fix("- [?] a", "- [ ] a")


def test_peoples_work():
    manual = "Manual verification"
    assert_reads(section("", manual), kind=["manual"], role=["developer"])
    assert_reads(section("role: tester", manual), kind=["agent"])
    assert_reads("- [ ] Look (manual)\n  shell: `a`", steps=[(Step("Look (manual)"),)])
    assert_reads(section("role: human"), kind=["manual"], steps=[(Step("step"),)])
    assert_reads(section("", "Write the manual"), kind=["agent"])
    (task,) = read("## Task 1: A\n- [x] build\n- [ ] manual test: click\n").tasks
    assert task.done and [step.manual for step in task.spec.steps] == [False, True]


@pytest.mark.parametrize(
    ("text", "recognisable"),
    [
        ("- [ ] Tests added\n  - Depends on: #12\n  - Risk:\n", False),
        ("## Step 1: Install\nRun it.\n", False),
        ("# Tool\n```markdown\n## Task 1: A\n- [ ] a\n```\n", False),
        ("## Step 1: Install\n- [ ] a\n", True),
        ("- [ ] a\n  - Check: `true`\n", True),
        ("- [ ] a\n  - shell: no backticks\n", True),
        ("---\nplanrun:\n---\n- [ ] a\n", True),
        ("```markdown\n## Task 1: A\n- [ ] a\n```\n", True),
    ],
)
def test_recognisable(text, recognisable):
    assert read(text).recognisable is recognisable


@pytest.mark.parametrize(
    ("body", "checks"),
    [
        ("- `a` runs `b`\n- Lint: `c`\n- make d\n- All must pass", ("a", "c", "make d")),
        ("```sh\n# why\na \\\n-b\nc\n```", ("a  -b", "c")),
        ("```\ncd web\nnpm test\n```", ("set -e\ncd web\nnpm test",)),
    ],
)
def test_validation_commands(body, checks):
    assert read(f"## Validation Commands\n{body}\n{section('')}").checks == checks


def test_execution_notes_hold_no_work():
    plan = read("- [ ] a\n\n## Execution Notes\n- said\n### Task 9: B\n- [ ] b\n")
    assert ([task.id for task in plan.tasks], plan.prose) == (["a"], "")
    assert [box.text for box in plan.other_boxes] == ["b"]
    assert_reports(plan.text, ("warning", "task-in-notes", "### Task 9: B"))


@pytest.mark.parametrize("above", ["", "## Tasks\n", "## Phase 1: Start\n"])
def test_a_task_added_at_the_end_of_the_file_ends_the_notes(above):
    start = f"# P\n{above}### Task 1: A\n- [x] a\n\n## Execution Notes\n- said\n"
    plan = read(f"{start}\n### Task 2: B\n- [ ] b\n")
    assert [task.id for task in plan.tasks] == ["1", "2"] and not plan.diagnostics
    assert "said" not in plan.prose + plan.tasks[0].spec.text
    noted = apply_marks(plan.text, [Note("more")], [])
    assert noted == plan.text.replace("- said\n", "- said\n- more\n")

    assert len(read(f"{start}### Task 1: A\n- [x] Went well\n").tasks) == 1


def test_fences_that_hide_work():
    unclosed = ("warning", "unclosed-fence", "```sh")
    assert_reports("- [ ] a\n\n```sh\nx\n", unclosed)
    assert_reports("- [ ] a\n\n```sh\n- [ ] b\n", unclosed, ("warning", "hidden-steps", "- [ ] b"))
    assert_reports("- [ ] a\n\n<!-- b\n- [ ] b\n", ("warning", "hidden-steps", "<!-- b"))
    nested = "- [ ] a\n\n```md\n```sh\nx\n```\n```\n- [ ] b\n```sh\ny\n```\n"
    assert_reports(LITERALLY + nested, ("warning", "hidden-steps", "```"))
    assert_fix("```markdown\n- [ ] a\n```sh\nx\n```\n```\n", "- [ ] a\n```sh\nx\n```\n")


def test_missing_work():
    assert_reports("\n", ("error", "no-tasks", ""))
    assert_reports("## Task 1: A\n", ("warning", "no-steps", "## Task 1: A"))
    assert_fix("## Task 1: A\r\nWords.\r\n", "## Task 1: A\r\nWords.\r\n\r\n- [ ] A\r\n")


def test_fingerprint_follows_content_only():
    def fingerprint(text):
        return specs(text)[-1].fingerprint

    base = fingerprint("## Task 1: A\nshell: `a`\n- [ ] b\n")
    assert base == fingerprint("## Task 2: A\rskip: no\rdependsOn: []\rshell: `a`\r\r- [x] b")
    assert base != fingerprint("## Task 1: A\nshell: `b`\n- [ ] b\n")


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("plan-too-large", "é" * 3_000_000),
        ("too-many-tasks", "- [ ] a\n" * 10_001),
        ("too-many-tasks", "- [ ] a\n" * 600_000),
        ("too-many-tasks", "## Task 1:\n" * 400_000),
        ("nested-too-deep", "- " * 51 + "[ ] a"),
        ("plan-too-large", "- a\n" * 1_000_000),
        ("plan-too-large", "```\n```\n" + "1. a\r" * 100_001),
        ("plan-too-large", ("- " * 40 + "a\n") * 3_000),
    ],
    ids=[
        "size",
        "tasks",
        "far-more-boxes",
        "far-more-headings",
        "depth",
        "lines",
        "items",
        "nests",
    ],
)
def test_limits(code, text):
    assert [found.code for found in read(text).errors] == [code]


def test_a_plan_of_sections_does_not_load_yaml():
    slow = {"yaml"}
    code = (
        "import sys; from planrun.plan.parse import parse; "
        f"parse({section('')!r}); print({slow!r} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
