"""Which reading a plan gets, and how another is chosen."""

import pytest

from planrun.plan.edits.add_boxes import add_boxes_fix
from planrun.plan.edits.add_setting import set_reading
from planrun.plan.edits.apply_marks import apply_marks
from planrun.plan.edits.marks import Skip, Unskip
from planrun.plan.edits.patch import apply_edits
from planrun.plan.parse import Parser, parse
from tests.plan.helpers import LITERALLY, assert_reports, tick

CRITERIA = "\n## Success Criteria\n\n- [ ] It is fast\n- [ ] No test fails\n"
WORK = {
    "phases": "# Export\n## Roadmap\n### Phase 1: Read\nIn a.py.\n### Phase 2: Write\nIn b.py.\n",
    "steps": "# Export\n## Schritt 1: Read\nIn a.py.\n## Schritt 2: Write\nIn b.py.\n",
    "tasks": "# Export\n## Tâche 1 : Read\nIn a.py.\n## Tâche 2 : Write\nIn b.py.\n",
    "series": "# Export\n## Kazi 1: Read\nIn a.py.\n## Kazi 2: Write\nIn b.py.\n",
    "stories": "# Export\n### US-001: Read\nAs a clerk.\n### US-002: Write\nAs a clerk.\n",
    "numbered": (
        "# Export\n## Key decisions\n### 1. CSV\nIt is small.\n### 2. UTF-8\nIt is safe.\n"
        "## Changes\n### 1. Read\nIn a.py.\n### 2. Write\nIn b.py.\n### 3. Verification\nLook.\n"
    ),
    "headings": (
        "# Export\n## Proposed Changes\n### Read\n#### [NEW] a.py\nNew.\n"
        "### Write\n#### [MODIFY] b.py\nMore.\n"
    ),
    "bold": "# Export\n\n**Step 1: Read**\nIn a.py.\n\n**Step 2: Write**\nIn b.py.\n",
    "list": "# Export\n## Implementation\n1. Read\n   - a.py\n2. Write\n## Risks\n1. A\n2. B\n",
    "fence": (
        "# Export\n## Blueprint\n### Tasks\n```yaml\nTask 1: Read\n  - CREATE a.py\n\n"
        "Task 2:\nWrite\n```\n```\nTask 1: pseudocode\n```\n"
    ),
    "xml": (
        '<tasks>\n<task type="auto">\n  <name>Task 1: Read</name>\n</task>\n\n'
        '<task type="auto"><name>Task 2: Write</name><action>In b.py.</action></task>\n</tasks>\n'
    ),
    "table": "# Export\n| Task | Title |\n| --- | --- |\n| T1 | Read |\n| T2 | Write |\n",
    "whole": "# Read\n\nRead the rows in a.py, and write them out.\n",
}
each_reading = pytest.mark.parametrize("reading", WORK)


def titles(plan):
    return [task.spec.title for task in plan.tasks]


def work_of(reading):
    return ["Read"] if reading == "whole" else ["Read", "Write"]


@each_reading
def test_criteria_never_displace_the_work(reading):
    plan = parse(WORK[reading] + CRITERIA)
    assert (plan.reading, titles(plan), plan.errors) == (reading, work_of(reading), ())
    assert [box.why for box in plan.other_boxes] == ["not work: under Success Criteria"] * 2
    assert apply_marks(plan.text, [tick(task.spec) for task in plan.tasks]) == plan.text
    assert "No test fails" in plan.prose + plan.tasks[0].spec.text
    assert parse(plan.text, reading).tasks == plan.tasks


@pytest.mark.parametrize(
    "heading",
    ["Verification", "5. Test plan", "Testing", "Final Checklist", "Kriterien", "Tunapomaliza"],
)
def test_boxes_that_follow_the_work_are_criteria_in_any_words(heading):
    assert titles(parse(f"{WORK['phases']}## {heading}\n- [ ] It is fast\n")) == ["Read", "Write"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# Release\n## Acceptance\n- [ ] A\n- [ ] B\n", ["A", "B"]),
        ("- [ ] A\n## Success Criteria\n- [ ] B\n", ["A", "B"]),
        ("## Tasks\n- [ ] A\n## Success Criteria\n- [ ] B\n", ["A"]),
        ("## Steps\n1. A\n2. B\n## Verification\n- [ ] C\n", ["A", "B"]),
        ("Some words.\n## Testing\n- [ ] A\n", ["A"]),
        ("## 1. Backend\n- [ ] A\n- [ ] B\n## 2. Screen\n- [ ] C\n", ["A", "B", "C"]),
        ("## Milestone 1: M\n- [ ] A\n## Milestone 2: N\n- [ ] B\n", ["A", "B"]),
        (WORK["phases"] + "## Tasks\n- [ ] A\n", ["A"]),
        (WORK["phases"] + "#### To-dos\n- [ ] A\n", ["A"]),
        ("## 1. A\n**Done when:**\n- [ ] x\n## 2. B\n**Done when:**\n- [ ] y\n", ["A", "B"]),
        ("## Phase 1: A\n### Step 1: x\n### Step 2: y\n## Phase 2: B\nWords.\n", ["A", "B"]),
        ("## Phase 1: x\n### Step 1: A\n## Phase 2: y\n### Step 2: B\n", ["A", "B"]),
        ("## Phase 1: A\n## Phase 2: B\n## Rollback\n### Step 1: x\n### Step 2: y\n", ["A", "B"]),
        ("# Phase 1: A\nWords.\n# Phase 2: B\nWords.\n", ["A", "B"]),
        ("## 第一步：A\n## 第二步：B\n", ["A", "B"]),
        ("## 1단계: A\n## 2단계: B\n", ["A", "B"]),
        ("## Plan\n### TASK-01: A\n### TASK-02: B\n", ["A", "B"]),
        ("# A\n## 1. Overview\nx\n## 2. Design\ny\n## 3. Risks\nz\n", ["A"]),
        ("# A\n## Option 1: x\n## Option 2: y\n", ["A"]),
        ("# A\n```xml\n<task>\n<name>x</name>\n</task>\n```\n", ["A"]),
        ("A\n\nwith no heading at all.\n", ["A"]),
        ("## Back\n### 1. A\n### 2. B\n## Front\n### 1. C\n### 2. D\nLonger.\n", [*"ABCD"]),
        ("## Back changes\n1. A\n2. B\n## Front changes\n1. C\n2. D\n", [*"ABCD"]),
        ("## Code\n### Step 1: A\n## Testing\n### Step 2: B\n## Later\n### Step 3: x\n", [*"AB"]),
        (
            "## Changes\n### A\nx\n### Testing\nWrite tests.\n### Notes\nIt is small.\n",
            ["A", "Testing"],
        ),
        ("## Changes\n### Fix 1: A\n### Fix 2: B\n### Gain 1: C\n### Gain 2: D\n", [*"ABCD"]),
        (
            "## Phase 0: A\n## Wave 1: B\n## Phase 2（C）\n## Phase: D\n",
            ["A", "Wave 1: B", "Phase 2（C）", "D"],
        ),
        ("## Tasks\n- [ ] A\n## Validation\n- [ ] Add a validator\n", ["A", "Add a validator"]),
        (WORK["phases"] + "## Implementation Checklist\n- [ ] All is done\n", ["Read", "Write"]),
        ("### Task 1: A\n<task>\n<name>x</name>\n</task>\n\n### Task 2: B\n", ["A", "B"]),
        ('<task type="auto"\n  tdd="true">\n<name>A</name>\n</task>\n', ["A"]),
        ("# A\n## Not doing\n### 1. x\n### 2. y\n## What to do\nAdd it.\n", ["A"]),
        ("# A\n## Steps to reproduce\n1. x\n2. y\n## Fix\nAdd it.\n", ["A"]),
        ("# P\n## How it works\n### Step 1: x\n### Step 2: y\n## Remaining\n- [ ] A\n", ["A"]),
        ("- [ ] A\n## Tarea 1: ejemplo\n", ["A"]),
    ],
)
def test_what_is_the_work(text, expected):
    assert titles(parse(text)) == expected


@each_reading
def test_a_key_chooses_the_other_reading_or_the_literal_one(reading):
    text = WORK[reading] + CRITERIA
    plan = parse(text)
    if reading not in ("tasks", "xml"):
        assert plan.other_reading == ("boxes", "2 boxes")
    chosen = parse(apply_edits(text, [set_reading(plan, "boxes")]))
    assert (titles(chosen), chosen.other_reading.name) == (["It is fast", "No test fails"], reading)
    assert titles(parse(LITERALLY + text)) == titles(chosen)
    assert titles(parse(chosen.text, reading)) == work_of(reading)


@pytest.mark.parametrize(
    "front",
    [
        "a: b",
        "planrun:",
        "planrun: {}",
        "planrun: {retries: 1}",
        "planrun:\n    reading: boxes # x",
    ],
)
def test_the_key_fits_any_front_matter(front):
    plan = parse(f"---\n{front}\n---\n{WORK['phases']}{CRITERIA}".replace("\n", "\r\n"))
    chosen = parse(apply_edits(plan.text, [set_reading(plan, "whole")]))
    assert (chosen.reading, chosen.settings, chosen.errors) == ("whole", plan.settings or {}, ())


def test_a_wrong_key_says_what_to_write():
    text = "---\nplanrun:\n  reading: {}\n---\n- [ ] a\n"
    assert_reports(text.format("phase"), ("error", "bad-setting", "reading"))
    assert_reports(text.format("table"), ("error", "no-tasks", "reading"))


@each_reading
def test_one_fix_gives_every_task_a_box_and_keeps_the_reading(reading):
    plan = parse(WORK[reading] + CRITERIA)
    boxed = parse(apply_edits(plan.text, add_boxes_fix(plan, {plan.tasks[0].id}).edits))
    assert [(t.id, t.spec.title) for t in boxed.tasks] == [(t.id, t.spec.title) for t in plan.tasks]
    assert [task.done for task in boxed.tasks] == [True, False][: len(plan.tasks)]
    ticked = parse(apply_marks(boxed.text, [tick(task.spec) for task in boxed.tasks]))
    assert [task.spec for task in ticked.tasks] == [task.spec for task in boxed.tasks]
    assert all(task.done for task in ticked.tasks) and ticked.diagnostics == ()


@pytest.mark.parametrize("text", [*WORK.values(), "No heading.\n", "```\ncode\n```\n"])
def test_any_task_can_be_skipped(text):
    specs, reason = [task.spec for task in parse(text).tasks], "a | b (c) </name> `d"
    skipped = parse(apply_marks(text, [Skip(spec, reason) for spec in specs]))
    assert [(task.spec, task.skip) for task in skipped.tasks] == [(spec, reason) for spec in specs]
    assert apply_marks(skipped.text, [Unskip(spec) for spec in specs]) == text


def test_marks_follow_the_reading_of_their_tasks():
    text = WORK["phases"] + CRITERIA
    known = [task.spec for task in parse(text, "literal").tasks]
    assert apply_marks(text, [tick(known[0])], known) == text.replace("[ ] It", "[x] It")


def test_an_editors_parser_follows_a_change_of_reading():
    parser = Parser()
    for text in (*WORK.values(), *(LITERALLY + text for text in WORK.values())):
        for reading in (None, "literal", "whole"):
            assert parser.parse(text + CRITERIA, reading).plan == parse(text + CRITERIA, reading)


@pytest.mark.parametrize(
    "text",
    [
        "# Tutorial\n## Step 1: Install\nRun it.\n## Step 2: Start\nGo.\n",
        "# Book\n## Chapter 1: Rivers\n- [ ] Read it\n## Chapter 2: Lakes\n- [ ] Read it\n",
        "# API\n## 1. Users\nGET it.\n## 2. Orders\nPOST it.\n",
        "# Bug report\n## Description\nSay it.\n## Acceptance Criteria\n- [ ] Fill in\n",
        "# Tools\n| Name | Status |\n| - | - |\n| lint | Done |\n",
    ],
)
def test_a_file_that_is_no_plan_runs_but_is_not_taken_for_one(text):
    plan = parse(text)
    assert plan.tasks and not plan.errors and not plan.recognisable


def test_work_that_a_reading_passes_over_is_pointed_out():
    plan = parse(WORK["phases"] + "## Cleanup\nDelete old.py.\n")
    assert [d.code for d in plan.diagnostics if d.severity == "warning"] == ["not-a-task"]
    assert_reports("## Task 1: A\nStatus: Done\n- [ ] a\n", ("warning", "open-under-done", "Done"))
    assert parse("## Tasks\n- [ ] A\n## Validation\n- [ ] B\n").other_reading.name == "literal"


def test_a_bold_task_keeps_its_subheadings():
    assert parse("**Step 1: A**\n#### Details\nWords.\n\n**Step 2: B**\n").prose == ""


def test_fields_in_foreign_prose_are_not_attributes():
    text = "## Changes\n### 1. A\nRole: admin\nShell: `zsh`\n### 2. B\nRisk: high\ncheck: `true`\n"
    first, second = (task.spec for task in parse(text).tasks)
    assert (first.kind, second.gate_before, second.checks) == ("agent", True, ("true",))
