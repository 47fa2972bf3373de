"""Whole runs of plans that describe their work, and have boxes only for other things."""

PLAN = """\
# Export

## Phase 1: Read
In a.py.

## Phase 2: Write
In b.py.

## Verification

- [{0}] `test -e mended` passes

## Manual Verification

- [{0}] It reads well
"""


def test_a_plan_whose_criteria_are_all_ticked_runs_only_if_asked_again(project):
    project.agent('touch "by-$PLANRUN_TASK" mended', settings='review = "off"')
    assert "its work looks done" in project.run(PLAN.format("x"), code=2)
    assert project.view() is None
    assert "1. Task 1: Read" in project.run(None, "--again", "--dry-run")


def test_work_that_needed_a_fix_is_not_credited_with_it_and_a_persons_box_is_named(project):
    work = 'case $PLANRUN_TASK in fix*) touch mended;; *) touch "by-$PLANRUN_TASK";; esac'
    project.agent(work, settings='review = "off"')
    said = project.run(PLAN.format(" "))

    assert [task["verified"] for task in project.status()["tasks"][:2]] == [False, False]
    assert (project.ticks(), "Left to you: It reads well" in said) == ("  ", True)
    report = project.planrun("report", "PLAN.md")
    assert report.count("Passed later, with the work after it: `test -e mended`") == 2
