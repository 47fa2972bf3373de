"""A person's part stays a person's, and what its author has cancelled does not run."""

import pytest

from planrun.plan.edits.apply_marks import apply_marks
from planrun.plan.edits.marks import Unskip
from tests.plan.helpers import LITERALLY, assert_reads, read, specs


@pytest.mark.parametrize(
    "caption",
    [
        "#### Manual Verification:",
        "**Manual testing steps:**",
        "Manual:",
        "- Manual checks",
        "#### Verificación manual",
        "#### 手動テスト",
    ],
)
def test_boxes_under_a_manual_caption_are_a_persons(caption):
    indent = "  " if caption.startswith("-") else ""
    text = f"## Phase 1: A\n- [ ] a\n\n{caption}\n{indent}- [ ] b\n\n#### Then\n- [ ] c\n"
    assert [step.manual for step in specs(text)[0].steps] == [False, True, False]
    assert not any(step.manual for step in specs(LITERALLY + text)[0].steps)


def test_tasks_under_a_manual_caption_are_a_persons():
    assert_reads("## Code\n- [ ] a\n## Manual testing\n- [ ] b\n", kind=["agent", "manual"])
    assert_reads("- [ ] Paso 1: prueba manual\n- [ ] Add manual checks\n", kind=["manual", "agent"])


@pytest.mark.parametrize(
    ("step", "manual"),
    [
        ("**Step 4: Manually verify in a REPL**", True),
        ("**Manual:** look at it", True),
        ("Ask the user to confirm that it works", True),
        ("Human review screen for flagged posts", False),
        ("Push tags to the data layer", False),
    ],
)
def test_a_persons_step_is_told_from_a_feature(step, manual):
    assert specs(f"## Task 1: A\n- [ ] {step}\n")[0].steps[0].manual is manual


def test_a_label_ends_with_its_list():
    text = "## Task 1: A\n**Manual:**\nTry it.\n- [ ] a\n\nThen go on and add these:\n- [ ] b\n"
    assert [step.manual for step in specs(text)[0].steps] == [True, False]


def test_a_row_may_be_a_persons_or_blocked():
    text = "| Task | Title | Owner | Status |\n|-|-|-|-|\n| T1 | A | Human | |\n"
    text += "| T2 | B | | ⛔ Blocked |\n"
    assert [(t.spec.kind, t.skip) for t in read(text).tasks] == [
        ("manual", None),
        ("agent", "blocked"),
    ]


def test_what_only_sounds_like_planruns_or_a_checkpoint_goes_to_an_agent():
    text = "- [ ] Commit changes when the user saves\n"
    text += "- [ ] Wait for user confirmation before deleting\n"
    assert_reads(text, kind=["agent", "agent"], checkpoint=[False, False])


def test_conductor_waits_for_its_users_verification():
    text = """
        ## Phase 1: Store [checkpoint: 1a2b3c4]
        - [x] Task: Add the table 9f8e7d6
            - [ ] Write the migration
        - [~] Task: Add the queries
        - [ ] Task: Conductor - User Manual Verification 'Store'
        ## Phase 2: Screen
        - [ ] Task: Show the rows
        """
    assert_reads(text, role=["developer", "developer", "human", "developer"])
    first, _, check, last = read(text).tasks
    assert (first.id, first.done, last.spec.depends_on) == ("add-the-table", True, (check.id,))


@pytest.mark.parametrize("kind", ["human-verify", "decision", "human-action"])
def test_a_checkpoint_in_xml_waits(kind):
    text = f'<task type="checkpoint:{kind}">\n<what-built>A &amp; B</what-built>\n</task>\n'
    text += '<task type="auto">\n<name>Task 2: C</name>\n<files>c.py, d.py</files>\n</task>\n'
    check, after = specs(text)
    assert (check.title, check.role, check.kind) == ("Verify: A & B", "human", "manual")
    assert (after.depends_on, after.files) == ((check.id,), ("c.py", "d.py"))


@pytest.mark.parametrize(
    "text",
    [
        "- [ ] ~~Drop it~~\n",
        "- [ ] ~~Drop it~~ (cancelled)\n",
        "- [ ] **~~Drop it~~** - we keep it\n",
        "- [ ] ~~Drop\n  it~~\n",
        "- [ ] Drop it (won't do)\n",
        "- [ ] CANCELLED: Drop it\n",
        "### Task 1: [Skipped] Drop it\n",
        "- [-] Drop it ❌ 2031-02-03\n",
        "- [-] Drop it\n- [/] Keep it\n",
        "- [ ] T001 ~~Drop it~~\n",
        "### ~~Task 1: Drop it~~\n- [ ] a\n",
        "### Task 1: ~~Drop it~~\n- [ ] a\n",
        "### Task 1: Drop it — Deferred\n",
        "### Task 1: Drop it\n**Status:** Cancelled\n",
        "## ~~Phase 1: Old~~\n### Task 1: Drop it\n",
        "- [ ] ~~1. Old~~\n  - [ ] 1.1 Drop it\n  - [ ] 1.2 More\n",
        "| Task | Title | Status |\n|-|-|-|\n| T1 | Drop it | Skipped |\n",
        "| Task | Title | Status |\n|-|-|-|\n| T1 | ~~Drop it~~ | |\n",
        "<task>\n<name>~~Drop it~~</name>\n</task>\n",
    ],
)
def test_a_cancelled_task_is_skipped_until_that_is_taken_back(text):
    task = read(text).tasks[0]
    assert (task.spec.title[:7], task.skip) == ("Drop it", "cancelled")
    every = [Unskip(each.spec) for each in read(text).tasks]
    assert not any(each.skip for each in read(apply_marks(text, every)).tasks)
    assert not any(each.skip for each in read(LITERALLY + text).tasks)


@pytest.mark.parametrize(
    "line",
    [
        "[-] In progress",
        "[ ] ~~Use Redis~~ Use SQLite",
        "[ ] ~~Use Redis~~ (use SQLite instead)",
        "[ ] Show a [cancelled] badge",
        "[ ] Render ~~strikes~~",
        "[ ] Show cancelled orders",
        "[ ] Add the states (cancelled, paid)",
        "[x] ~~Done~~",
    ],
)
def test_what_is_not_cancelled(line):
    assert read(f"- {line}\n").tasks[0].skip is None


def test_a_cancelled_step_is_not_ticked_and_holds_nothing_open():
    plan = read("## Task 1: A\n- [x] a\n- [ ] ~~b~~\n  - [ ] c\n")
    assert (
        plan.tasks[0].done and [box.why for box in plan.other_boxes] == ["not work: cancelled"] * 2
    )


def test_obsidians_signs_give_the_order():
    text = "- [ ] Send it ⛔ b1 📅 2031-02-03\n- [/] Build it 🆔 b1\n"
    assert_reads(text, title=["Send it", "Build it"], depends_on=[("b1",), ()])
