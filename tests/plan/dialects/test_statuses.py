"""Formats with a status of their own: it is read, and ticked as their tool would."""

import pytest

from planrun.plan.edits.apply_marks import apply_marks
from planrun.plan.edits.marks import Tick, Untick
from planrun.plan.edits.ticks import restore_ticks
from planrun.plan.parse import parse
from tests.plan.helpers import md, read, specs, tick

TABLE = "| Task | Description | {} |\n|---|---|---|\n| TASK-1 | Read |{{}}|\n"
PHASES = "## Phase 1: Read\nIn a.py.\n## Phase 2: Write\nIn b.py.\n"
BACKLOG = "---\nid: task-3\ntitle: 'Page'\nstatus: {}\nassignee: @me\n---\nKeep it.\n"
BACKLOG += "## Acceptance Criteria\n- [ ] #1 It is kept\n"


@pytest.mark.parametrize(
    ("text", "before", "after"),
    [
        (TABLE.format("Completed"), " ", " ✅ "),
        (TABLE.format("Done"), " [ ] ", " [x] "),
        (TABLE.format("Status"), " ", " Done "),
        (TABLE.format("Status"), " TODO ", " DONE "),
        (TABLE.format("Status"), " ⏳ Pending ", " ✅ Done "),
        (TABLE.format("Status"), " needs design ", " Done (was: needs design) "),
        (TABLE.format("Status"), " Done, except tests ", " Done (was: Done, except tests) "),
        (TABLE.format("Status") + "| TASK-2 | Write | Completed |\n", " Open ", " Completed "),
        (BACKLOG, "To Do", "Done"),
        ("# Task ID: 3\n# Title: Read\n# Status: {}\n# Details:\n# a comment\n", "pending", "done"),
        ("# Task ID: 3\n\n**Title:** Read\n\n**Status:** {}\n", "in-progress", "done"),
        ("## Stage 1: A\n**Status**: {}\n## Stage 2: B\nGo.\n", "Not Started", "Complete"),
        ("## Task 1: A\nGo.\n- **Status:** {}\n", "in_progress", "complete"),
        ("## Task 1: A — {}\nGo.\n", "PENDING", "DONE"),
        ("## Progress\n- [{}] Phase 1\n- [ ] Phase 2\n" + PHASES, " ", "x"),
        (PHASES + "## Log\n| Part | Done |\n|-|-|\n| Read |{}|\n| Write | ⏳ |\n", " ⏳ ", " ✅ "),
        ("## [{}] Task 1: A\nGo.\n", " ", "x"),
        ('<task status="{}">\n<name>A</name>\n</task>\n', "pending", "done"),
    ],
)
def test_a_tick_writes_the_status(text, before, after):
    known = specs(text.format(before))
    assert not read(text.format(before)).tasks[0].done and known[0].reading != "boxes"
    ticked = apply_marks(text.format(before), [tick(known[0])], known)
    assert (ticked, specs(ticked), read(ticked).tasks[0].done) == (text.format(after), known, True)
    assert not read(apply_marks(ticked, [Untick(known[0], (0,))], known)).tasks[0].done
    assert not read(restore_ticks(ticked, text.format(before))).tasks[0].done


@pytest.mark.parametrize(
    ("text", "done"),
    [
        ("## Phase 1: A ✅\nGo.\n", True),
        ("## Phase 1: A (DONE)\n- [ ] a\n", True),
        ("## Phase 1: A (completed)\n- [ ] a\n", False),
        ("## Phase 1: A\n### x ✅ DONE\n### y ✅\n", True),
        ("## Phase 1: B ✅ COMPLETE\n### Step 1: A\n", True),
        ("## Task 1: A\n- Status: Closed, Open or Pending\n- [ ] a\n", False),
        ("## Task 1: A\n**Status:** Complete (backend only)\n- [ ] a\n", False),
        ("| Task | Title | Done |\n|-|-|-|\n| T1 | A | &#9989; |\n", True),
        ("| Task | Title | Status |\n|-|-|-|\n| T1 | A | Done in PR #12 |\n", True),
        ("## Phase 1: A ✅\n- [ ] a\n", False),
        ("## Task 1: A\nStatus: Complete\n- [ ] a\n", True),
        ("## Task 1: A\nStatus: pending\n- [x] a\n", True),
        ("## Task 1: A\nThe job reports:\n\nStatus: completed\n", False),
        ("## Task 1: A\nStatus: done unless it fails\n", False),
    ],
)
def test_what_says_that_a_task_is_done(text, done):
    assert [task.done for task in read(text).tasks] == [done]
    assert specs(text)[0].title == "A" or not done


def test_a_row_tells_its_worker_what_its_cells_mean():
    table = "## Tasks\n| # | Task | File | Status |\n|-|-|-|-|\n| 1 | Read `a\\|b` | a.py | |\n"
    assert specs(table)[0].text == "#: 1\nTask: Read `a\\|b`\nFile: a.py"


def test_task_masters_own_status_follows_its_subtasks():
    text = md("""
        # Task ID: 4
        # Title: Export
        # Status: pending
        # Subtasks:
        ## 1. Read [done]
        ### Dependencies: None
        ## 2. Write [pending]
        ### Dependencies: 4.1
        # not a heading
        More.
        """)
    first, second = parse(text).tasks
    assert (first.id, first.done, second.spec.text[-5:]) == ("4.1", True, "More.")
    assert apply_marks(text, [Tick(second.spec, (0,))]) == text.replace("pending", "done")
    assert [task.id for task in parse(text.replace("s: pending", "s: done")).tasks] == ["4"]
