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
